"""Ctrl-C at a chosen moment."""

import sys


def interrupted(call, moment):
    """Run `call`, but raise KeyboardInterrupt at its moment-th call or return. True if it was."""
    events = iter(range(moment))

    def watch(frame, event, _):
        # Python would drop an error that arose while it discards a generator.
        is_generator = frame.f_code.co_flags & 0x20 and not event.startswith("c_")
        if "pyknn" in frame.f_globals["__name__"] and not is_generator:
            if next(events, None) is None:
                raise KeyboardInterrupt

    sys.setprofile(watch)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False
