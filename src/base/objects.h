/* What stands for a file's path, in a profile, for code that came from no file. */
#ifndef BASE_OBJECTS_H
#define BASE_OBJECTS_H

#define OBJECT_VDSO "[vdso]"
#define OBJECT_UNKNOWN "[unattributed]"
#define OBJECT_GENERATED "[generated]"
/* Until it has been named, generated code is kept apart by process, as "[generated PID]". */
#define OBJECT_GENERATED_PREFIX "[generated "

#endif
