# shellcheck shell=sh
# Chromium lays out a local page with its sandbox on, which it will not do as root.
home=$(mktemp -d)
cat >"$home/page.html" <<'END'
<p id="sum"></p>
<script>
let sum = 0;
for (let i = 0; i < 5e6; i++) sum = (sum * 31 + i) % 1000003;
document.getElementById("sum").textContent = sum;
</script>
END
HOME=$home chromium --headless --disable-gpu --disable-quic --no-first-run \
	--disable-background-networking --disable-component-update --disable-sync \
	--user-data-dir="$home/data" --dump-dom "file://$home/page.html" 2>"$home/errors"
# Its helpers end a moment after it does.
sleep 3
rm -rf "$home"
