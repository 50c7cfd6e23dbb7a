/* The real kernel and CPU behind host.h. */
#include "base/units.h"
#include "host/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

int host_perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group,
		   unsigned long flags)
{
	/* The kernel writes to an attr whose size it refuses. */
	struct perf_event_attr copy = *attr;

	copy.size = sizeof(copy);
	return (int)or_errno(
		syscall(SYS_perf_event_open, &copy, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC));
}

/* Through syscall(), close and read are not points at which a thread can be cancelled. */
void host_perf_close(int fd)
{
	syscall(SYS_close, fd);
}

ssize_t host_perf_read(int fd, void *buffer, size_t size)
{
	return or_errno(syscall(SYS_read, fd, buffer, size));
}

/* A prctl switches off each member by itself, and one left off reads 0 under its leader's times. */
int host_perf_enable(int fd, bool enabled)
{
	return (int)or_errno(enabled ? ioctl(fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP)
				     : ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
}

const volatile struct perf_event_mmap_page *host_perf_map(int fd, size_t log_size)
{
	size_t page = getpagesize();
	const volatile char *map = mmap(NULL, page + log_size, PROT_READ, MAP_SHARED, fd, 0);

	if (map == MAP_FAILED)
		return NULL;
	for (size_t offset = 0; offset < page + log_size; offset += page)
		(void)map[offset];
	return (const volatile struct perf_event_mmap_page *)map;
}

void host_perf_unmap(const volatile struct perf_event_mmap_page *page, size_t log_size)
{
	munmap((void *)page, getpagesize() + log_size);
}

int host_perf_share_log(int fd, int log_fd)
{
	return (int)or_errno(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, log_fd));
}

#if defined(__x86_64__)

uint64_t host_counter_read(uint32_t index)
{
	uint32_t low, high;

	__asm__ volatile("lfence\nrdpmc\nlfence"
			 : "=a"(low), "=d"(high)
			 : "c"(index - 1)
			 : "memory");
	return (uint64_t)high << 32 | low;
}

/* The call must not write below the stack pointer, where the compiler may keep variables. */
/* ASan would add instructions, to guard the word on the stack. */
__attribute__((no_sanitize_address)) void host_spin(uint64_t iterations)
{
	uint64_t word = 0, scratch;

	__asm__ volatile("lea -128(%%rsp), %%rsp\n"
			 "jmp 2f\n"
			 "1: ret\n"
			 "2: mov (%2), %1\n"
			 "mov %1, (%2)\n"
			 "call 1b\n"
			 "dec %0\n"
			 "jnz 2b\n"
			 "lea 128(%%rsp), %%rsp"
			 : "+&r"(iterations), "=&r"(scratch)
			 : "r"(&word)
			 : "cc", "memory");
}

#elif defined(__aarch64__)

/* The register is part of the instruction, so jump into a table: 31 counters, then cycles. */
uint64_t host_counter_read(uint32_t index)
{
	uint64_t value;

	__asm__ volatile("adr %0, 1f\n"
			 "add %0, %0, %w1, uxtw #4\n"
			 "br %0\n"
			 "1:\n"
			 ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,"
			 "25,26,27,28,29,30\n"
			 "hint #36\nisb\nmrs %0, pmevcntr\\n\\()_el0\nb 2f\n"
			 ".endr\n"
			 "hint #36\nisb\nmrs %0, pmccntr_el0\nb 2f\n"
			 "hint #36\nisb\nmrs %0, s3_3_c9_c4_0\n" /* the fixed instruction counter */
			 "2:"
			 : "=&r"(value)
			 : "r"(index - 1)
			 : "memory");
	return value;
}

__attribute__((no_sanitize_address)) void host_spin(uint64_t iterations)
{
	uint64_t word = 0, scratch;

	__asm__ volatile("b 2f\n"
			 "1: ret\n"
			 "2: ldr %1, [%2]\n"
			 "str %1, [%2]\n"
			 "bl 1b\n"
			 "subs %0, %0, #1\n"
			 "b.ne 2b"
			 : "+&r"(iterations), "=&r"(scratch)
			 : "r"(&word)
			 : "cc", "memory", "x30");
}

#else

/* Pages are mapped only on the architectures above. */
uint64_t host_counter_read(uint32_t index)
{
	return 0;
}

void host_spin(uint64_t iterations)
{
	while (iterations--)
		__asm__ volatile("nop");
}

#endif

const char *host_hypervisor(char name[static HOST_HYPERVISOR_SIZE])
{
#if defined(__x86_64__)
	unsigned words[4] = { 0 }, unused, features;

	__cpuid(1, unused, unused, features, unused);
	if (features >> 31)
		__cpuid(0x40000000, unused, words[0], words[1], words[2]);
	memcpy(name, words, sizeof(words));
	if (strcmp(name, "KVMKVMKVM") == 0)
		name[strlen("KVM")] = '\0';
#else
	host_text(name, HOST_HYPERVISOR_SIZE, "/sys/hypervisor/type");
#endif
	return name;
}

uint64_t host_clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		return 0;
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int host_poll(struct pollfd *fds, size_t count, uint64_t timeout_ns)
{
	const struct timespec timeout = { (time_t)(timeout_ns / NS_PER_SECOND),
					  (long)(timeout_ns % NS_PER_SECOND) };
	int ready = ppoll(fds, count, &timeout, NULL);

	return ready < 0 ? -errno : ready;
}

int host_affinity_get(struct cpus *cpus)
{
	return (int)or_errno(sched_getaffinity(0, sizeof(*cpus), (cpu_set_t *)cpus));
}

int host_affinity_set(const struct cpus *cpus)
{
	return (int)or_errno(sched_setaffinity(0, sizeof(*cpus), (const cpu_set_t *)cpus));
}

ssize_t host_file_read(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = 0, got = 1;

	text[0] = '\0';
	if (fd < 0)
		return -errno;
	while (got > 0 && (size_t)length + 1 < size) {
		got = or_errno(read(fd, text + length, size - 1 - length));
		length += got > 0 ? got : 0;
	}
	close(fd);
	text[length] = '\0';
	return got < 0 ? got : length;
}

int host_directory_visit(const char *path, int (*visit)(const char *name, void *context),
			 void *context)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	int result = 0;

	if (!directory)
		return -errno;
	while (!result && (entry = readdir(directory)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			result = visit(entry->d_name, context);
	closedir(directory);
	return result;
}
