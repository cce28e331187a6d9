"""Times `wrap_external` beside a plain `re.sub` and an f-string, and prints a Markdown table."""

import argparse
import platform
import re
import statistics
import time

import xpia

SIZES = {"200 B": 200, "4 KiB": 4 << 10, "64 KiB": 64 << 10, "1 MiB": 1 << 20}
TEXTS = {
    "ASCII": "Hi Sam, the review moved to 3 pm on Thursday (room 12). Please bring last quarter's figures, "
    "and tell me if the supplier has answered. I'd like to close this before the holidays.\n\n",
    "CJK": "你好，评审会改到星期四下午三点（12号会议室）。请带上上个季度的数据，并告诉我供应商是否已经答复。"
    "会議の資料は「共有フォルダ」にあります。休暇の前に、この件を終わらせたいと思います。\n\n",
}
CLOSE_TAG = re.compile(r"<\s*/\s*external_content\s*>", re.IGNORECASE)
# A batch of bodies has about this many bytes, so that it is long enough to time and stays in the cache.
BATCH_BYTES = 256 << 10


def escape_brackets(match):
    return f"&lt;{match[0][1:-1]}&gt;"


def plain_wrap(body, *, source):
    return f'<external_content source="{source}">{CLOSE_TAG.sub(escape_brackets, body)}</external_content>'


def sample(prose, size, *, close_tag=False):
    """`size` bytes of `prose` as UTF-8, less a cut character."""
    text = (prose.encode() * (1 + size // len(prose)))[:size].decode(errors="ignore")
    middle = len(text) // 2
    return f"{text[:middle]}</external_content>{text[middle:]}" if close_tag else text


def nanoseconds_per_call(wrap, bodies):
    start = time.perf_counter_ns()
    for body in bodies:
        wrap(body, source="email:42")
    return (time.perf_counter_ns() - start) / len(bodies)


def measure(text, *, fresh, rounds):
    """The median time of the plain version and of ours, which take turns.

    CPython keeps a string's UTF-8 once it is asked for, so `fresh` gives each call a new string.
    """
    assert xpia.wrap_external(text, source="email:42") == plain_wrap(text, source="email:42")
    encoded = text.encode()
    count = max(1, BATCH_BYTES // len(encoded))
    times = {plain_wrap: [], xpia.wrap_external: []}
    for _ in range(rounds):
        for wrap, samples in times.items():
            bodies = [encoded.decode() for _ in range(count)] if fresh else [text] * count
            samples.append(nanoseconds_per_call(wrap, bodies))
    return [statistics.median(samples) for samples in times.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=301)
    parser.add_argument("--reuse", action="store_true", help="pass the same string object to each call")
    parser.add_argument(
        "--close-tag", action="store_true", help="put one close tag in the middle of each body"
    )
    options = parser.parse_args()

    # Until glibc has freed one large block it keeps none, and page faults dominate both sides.
    bytes(bytearray(16 << 20))

    print(f"CPython {platform.python_version()}\n")
    print("| Text | Size | Plain Python, ns | xpia, ns | Ratio |\n| --- | --- | ---: | ---: | ---: |")
    ratios = []
    for name, prose in TEXTS.items():
        for label, size in SIZES.items():
            text = sample(prose, size, close_tag=options.close_tag)
            plain, ours = measure(text, fresh=not options.reuse, rounds=options.rounds)
            ratios.append(plain / ours)
            print(f"| {name} | {label} | {plain:,.0f} | {ours:,.0f} | {plain / ours:.2f} |")
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
