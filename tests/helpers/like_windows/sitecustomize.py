"""With this folder on PYTHONPATH, brain's modules see the standard library of Windows. No other package does."""

import builtins
import os
import types

_NO_MODULES = {"fcntl", "grp", "pwd", "pty", "resource", "termios", "tty", "syslog", "posix"}
_NO_NAMES = {
    "os": "fork register_at_fork killpg setsid setpgid getpgid getuid geteuid getgid chown fchown nice uname wait4"
    " WNOHANG memfd_create mkfifo pread pwrite fdatasync sched_getaffinity O_NOFOLLOW O_DIRECTORY O_NONBLOCK O_CLOEXEC",
    "signal": "SIGKILL SIGHUP SIGCHLD SIGPIPE SIGALRM SIGUSR1 SIGUSR2 SIGQUIT alarm pause setitimer pthread_sigmask",
    "socket": "AF_UNIX SO_REUSEPORT send_fds recv_fds",
    "_socket": "AF_UNIX",
    "select": "poll epoll kqueue",
    "sys": "",
}
_VALUES = {"sys": {"platform": "win32"}, "os": {"name": "nt", "supports_dir_fd": set()}}
_import, _unlink = builtins.__import__, os.unlink


def _as_on_windows(module):
    def attribute(name):
        if name in _NO_NAMES[module.__name__].split():
            raise AttributeError(f"Windows has no {module.__name__}.{name}")
        return _VALUES.get(module.__name__, {}).get(name, getattr(module, name))

    seen = types.ModuleType(module.__name__)
    seen.__getattr__ = attribute
    return seen


def _importing(name, globals=None, locals=None, fromlist=(), level=0):
    spec = (globals or {}).get("__spec__")
    is_ours = spec is not None and spec.name.partition(".")[0] == "brain"
    if is_ours and name in _NO_MODULES:
        raise ModuleNotFoundError(f"Windows has no {name}", name=name)
    module = _import(name, globals, locals, fromlist, level)
    return _as_on_windows(module) if is_ours and name in _NO_NAMES else module


def _unlink_unless_read_only(path, *, dir_fd=None):
    if not os.lstat(path, dir_fd=dir_fd).st_mode & 0o200:
        raise PermissionError(13, "Access is denied", path)
    _unlink(path, dir_fd=dir_fd)


builtins.__import__, os.unlink = _importing, _unlink_unless_read_only
