// Preloaded into the program, this stands in for systems that the tests do not run on. Each variable turns on one change.
//
//   FLOCK_ERRNO     flock locks nothing and fails with this number. With 0 it succeeds, as between two machines whose
//                   locks are local.
//   FOLDER_ERRNO    fsync of a folder fails with this number.
//   GATE            fsync waits for as long as this file exists.
//   FAKE_PROC       A file in this folder is read in place of the one with its name under /proc.
//   HASTE           Sleeps are so many times shorter.
//   NO_TABLES       Nothing can be renamed to a table, so a solve leaves its checkpoints.
//   MOST_MAPS       After so many anonymous maps by Rust code, the system has no more memory.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int fail_with(int number) {
    errno = number;
    return number ? -1 : 0;
}

int flock(int file, int operation) {
    const char *number = getenv("FLOCK_ERRNO");
    return number ? fail_with(atoi(number)) : REAL(flock)(file, operation);
}

int fsync(int file) {
    const char *number = getenv("FOLDER_ERRNO");
    const char *gate = getenv("GATE");
    struct stat status;
    if (number && fstat(file, &status) == 0 && S_ISDIR(status.st_mode)) {
        return fail_with(atoi(number));
    }
    while (gate && access(gate, F_OK) == 0) {
        usleep(2000);
    }
    return REAL(fsync)(file);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    const char *folder = getenv("FAKE_PROC");
    char fake[4096];
    if (folder && (strncmp(path, "/proc/self/", 11) == 0 || strncmp(path, "/proc/sys/", 10) == 0)) {
        snprintf(fake, sizeof fake, "%s%s", folder, strrchr(path, '/'));
        path = access(fake, F_OK) == 0 ? fake : path;
    }
    return REAL(open64)(path, flags, mode);
}

static struct timespec hastened(const struct timespec *time) {
    const char *haste = getenv("HASTE");
    long long nanoseconds = (time->tv_sec * 1000000000LL + time->tv_nsec) / (haste ? atoi(haste) : 1);
    return (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
}

int nanosleep(const struct timespec *time, struct timespec *left) {
    struct timespec shorter = hastened(time);
    return REAL(nanosleep)(&shorter, left);
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    struct timespec shorter = flags ? *time : hastened(time);
    return REAL(clock_nanosleep)(clock, flags, &shorter, left);
}

int rename(const char *from, const char *to) {
    const char *extension = strrchr(to, '.');
    if (getenv("NO_TABLES") && extension && strcmp(extension, ".fgt") == 0) {
        return fail_with(EIO);
    }
    return REAL(rename)(from, to);
}

void *mmap64(void *address, size_t length, int protection, int flags, int file, off64_t offset) {
    static int maps;
    const char *most = getenv("MOST_MAPS");
    if (most && (flags & MAP_ANONYMOUS) && !(flags & MAP_STACK) && ++maps > atoi(most)) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    return REAL(mmap64)(address, length, protection, flags, file, offset);
}
