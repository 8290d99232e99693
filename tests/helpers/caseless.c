/* Preloaded into Python and git, this makes a Linux disk behave as a Mac's: a name keeps its spelling, and is found
   in any case, and with "é" composed or not. It covers the calls that those two programs make. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ROOM 8192

static int next_letter(const char **name) {
    int accent = !strncmp(*name, "\xc3\xa9", 2) ? 2 : !strncmp(*name, "e\xcc\x81", 3) ? 3 : 0;
    int letter = accent ? 0xe9 : tolower((unsigned char)**name);
    *name += accent ? accent : 1;
    return letter;
}

static int alike(const char *one, const char *other) {
    while (*one && *other)
        if (next_letter(&one) != next_letter(&other)) return 0;
    return !*one && !*other;
}

/* Write the path into `out` as the disk spells it. */
static const char *spelled(int at, const char *path, char *out) {
    int earlier = errno;
    if (!path || !*path || !syscall(SYS_faccessat, at, path, F_OK)) return path;
    for (*out = 0; *path; path += *path == '/') {
        char *name = out + strlen(out), part[1024] = "";
        int size = strcspn(path, "/"), folder = syscall(SYS_openat, at, *out ? out : ".", O_DIRECTORY);
        strcpy(name, strncat(part, path, size));
        DIR *listing = folder < 0 ? NULL : fdopendir(folder);
        if (listing && size && syscall(SYS_faccessat, at, out, F_OK))
            for (struct dirent *child; (child = readdir(listing));)
                if (alike(child->d_name, part)) strcpy(name, child->d_name);
        if (listing) closedir(listing);
        if (*(path += size)) strcat(out, "/");
    }
    errno = earlier;
    return out;
}

/* Each function is declared under another name, so that it need not repeat the headers' types. */
#define AS(name, ...) long our_##name(__VA_ARGS__) __asm__(#name); long our_##name(__VA_ARGS__)
#define REAL(name) ((long (*)(long, ...))dlsym(RTLD_NEXT, #name))
#define PATH(name) AS(name, const char *path, long a, long b) { \
    char out[ROOM]; return REAL(name)((long)spelled(AT_FDCWD, path, out), a, b); }
#define PATH_AT(name) AS(name, int at, const char *path, long a, long b) { \
    char out[ROOM]; return REAL(name)(at, spelled(at, path, out), a, b); }

PATH(open) PATH(open64) PATH(fopen) PATH(fopen64) PATH(stat) PATH(stat64) PATH(lstat) PATH(lstat64)
PATH(access) PATH(opendir) PATH(mkdir) PATH(unlink) PATH(rmdir) PATH(chmod)
PATH_AT(openat) PATH_AT(openat64) PATH_AT(fstatat) PATH_AT(fstatat64) PATH_AT(unlinkat)

/* A program that was built for an older C library calls these in place of `stat`. */
AS(__fxstatat64, int version, int at, const char *path, void *status, int flags) {
    char out[ROOM];
    return syscall(SYS_newfstatat, at, spelled(at, path, out), status, flags);
}
AS(__xstat64, int version, const char *path, void *status) { return our___fxstatat64(version, AT_FDCWD, path, status, 0); }
AS(__lxstat64, int version, const char *path, void *status) {
    return our___fxstatat64(version, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

AS(linkat, int from_at, const char *from, int to_at, const char *to, int flags) {
    char one[ROOM], other[ROOM];
    return syscall(SYS_linkat, from_at, spelled(from_at, from, one), to_at, spelled(to_at, to, other), flags);
}

AS(link, const char *from, const char *to) { return our_linkat(AT_FDCWD, from, AT_FDCWD, to, 0); }

AS(rename, const char *from, const char *to) {
    char one[ROOM], other[ROOM], respelled[ROOM];
    const char *source = spelled(AT_FDCWD, from, one), *target = spelled(AT_FDCWD, to, other);
    if (!strcmp(source, target) && strchr(to, '/')) { /* Only the spelling changes. */
        strcpy(strrchr(strcpy(respelled, target), '/'), strrchr(to, '/'));
        target = respelled;
    }
    return REAL(rename)((long)source, target);
}
