/* spin(n) takes exactly 2n + 1 instructions. */
#ifdef __cplusplus
extern "C"
#endif
	void
	spin(long turns);

#ifdef __x86_64__
#define SPIN_LOOP "1: dec %rdi\n jnz 1b\n"
#else
#define SPIN_LOOP "1: subs x0, x0, 1\n b.ne 1b\n"
#endif
__asm__(".pushsection .text\n .balign 16\n .type spin, %function\n spin:\n" SPIN_LOOP
	"ret\n .size spin, . - spin\n .popsection");

/* A function that the compiler must leave whole, and a statement that forbids a tail call. */
#if __has_attribute(noipa)
#define WHOLE __attribute__((noipa))
#else
#define WHOLE __attribute__((noinline))
#endif
#define STAY() __asm__ volatile("")
