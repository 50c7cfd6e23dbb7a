/* Add to a counter of this CPU's in a restartable sequence, as many times as the argument says. */
#include <stdlib.h>
#include <sys/rseq.h>

#define MOST_CPUS 8192

static long counters[MOST_CPUS];

static int add(struct rseq *area, unsigned cpu)
{
	__asm__ goto(".pushsection .data; .balign 32; 3: .quad 0, 1f, 2f - 1f, 4f; .popsection\n"
		     ".subsection 1; .long %c4; 4: jmp %l[aborted]; .previous\n"
		     "lea 3b(%%rip), %%rax; mov %%rax, %0\n"
		     "1: cmp %1, %2; jne 4b\n"
		     "addq $1, %3\n"
		     "2:" ::"m"(area->rseq_cs),
		     "r"(cpu), "m"(area->cpu_id), "m"(counters[cpu]), "i"(RSEQ_SIG)
		     : "rax", "memory", "cc"
		     : aborted);
	return 1;
aborted:
	return 0;
}

int main(int argc, char **argv)
{
	struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);

	for (long left = strtol(argv[1], NULL, 10); left;)
		left -= add(area, *(volatile unsigned *)&area->cpu_id_start);
	return 0;
}
