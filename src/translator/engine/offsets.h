/* Where assembly finds the fields of struct thread; thread.h checks them. */
#ifndef TRANSLATOR_ENGINE_OFFSETS_H
#define TRANSLATOR_ENGINE_OFFSETS_H

#define THREAD_SELF 0
#define THREAD_ENGINE_SP 8
#define THREAD_EXIT 16
#define THREAD_DESTINATION 24
#define THREAD_DEFERRED 32
#define THREAD_SHIELDED 40
#define THREAD_UNSHIELDED_MASK 48
#define THREAD_EPOCH 56
#define THREAD_INSIDE 64
#define THREAD_LOSSES 72
#define THREAD_SPILL 80
#define THREAD_RECALLED 128
#define THREAD_CONTEXT 144

#endif
