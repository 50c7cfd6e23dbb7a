# shellcheck shell=bash disable=SC2154 # shares its variables with run
# The emulated machine.

# -icount makes the PMU count instructions, each of which takes 1 ns and 1 cycle. With sleep=off,
# idle time is skipped.
qemu=(qemu-system-aarch64 -accel tcg -machine "virt,gic-version=3" -cpu "$model" -smp "$cpus"
	-m 1024 -icount "shift=0,sleep=off" -nodefaults -nic none -display none -no-reboot)

describe_two_kinds_of_core() {
	local cpu little='' big=''
	for ((cpu = 0; cpu < cpus; cpu++)); do
		if ((cpu < cpus / 2)); then
			little+=" &{/cpus/cpu@$cpu}"
			echo "&{/cpus/cpu@$cpu} { compatible = \"arm,cortex-a53\"; capacity-dmips-mhz = <512>; };"
		else
			big+=" &{/cpus/cpu@$cpu}"
			echo "&{/cpus/cpu@$cpu} { compatible = \"arm,cortex-a57\"; capacity-dmips-mhz = <1024>; };"
		fi
	done
	cat <<-END
		&{/intc@8000000} { ppi-partitions {
			little: interrupt-partition-0 { affinity = <$little>; };
			big: interrupt-partition-1 { affinity = <$big>; };
		}; };
		/ {
			pmu-little { compatible = "arm,cortex-a53-pmu"; interrupts = <1 7 4 &little>; };
			pmu-big { compatible = "arm,cortex-a57-pmu"; interrupts = <1 7 4 &big>; };
		};
	END
}

# Both PMUs need the one overflow interrupt that QEMU raises. GICv3 partitions allow that, at the
# price of a fourth cell in every interrupt specifier of the device tree.
make_hybrid() {
	quietly "${qemu[@]}" -machine dumpdtb="$work/plain.dtb"
	{
		dtc -q -I dtb -O dts "$work/plain.dtb" | sed -E '
			/^\tpmu \{/,/\};/d
			s/#interrupt-cells = <0x0?3>/#interrupt-cells = <4>/
			/\tinterrupts = /    s/(0x[0-9a-f]+ ?){3}/& 0 /g
			/\tinterrupt-map = / s/(0x[0-9a-f]+ ?){10}/& 0 /g'
		describe_two_kinds_of_core
	} | dtc -q -I dts -O dtb -o "$work/hybrid.dtb"
	qemu+=(-dtb "$work/hybrid.dtb")
}

# Run the guest, pass on its output, and exit with its program's status.
boot() {
	local settings='console=ttyAMA0 panic=-1 nokaslr cryptomgr.notests' result=0 status
	((verbose)) || settings+=' quiet'
	((!hybrid)) || make_hybrid
	touch "$work"/{console,stdout,stderr}
	timeout -k 5 "$limit" "${qemu[@]}" -kernel "$kernel_image" -initrd "$work/initrd" \
		-append "$settings" -serial file:"$work/console" \
		-chardev file,id=out,path="$work/stdout" -chardev file,id=err,path="$work/stderr" \
		-device pci-serial-2x,chardev1=out,chardev2=err </dev/null >"$work/log" 2>&1 &
	emulator=$!
	wait "$emulator" || result=$?
	emulator=''

	cat "$work/stdout" || :
	cat "$work/stderr" >&2
	((!verbose)) || cat "$work/console" >&2
	status=$(sed -n 's/.*lab-status \([0-9]\+\).*/\1/p' "$work/console")
	[[ -z $status ]] || exit "$status"
	if ((result == 124 || result == 137)); then
		echo "tests/lab/run: timed out after $limit s" >&2
		exit 124
	fi
	tail -n 30 "$work/console" "$work/log" >&2
	die "the guest stopped without reporting a status"
}
