"""With a real tokenizer reserved, a wrapped body holds none of its special tokens.

It needs the network, so it is not part of `cargo test`. Usage: real_tokenizer.py PATH_TO_XPIA
"""

import json
import subprocess
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

path = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
tokenizer = Tokenizer.from_file(path)
added = json.loads(Path(path).read_bytes())["added_tokens"]
special = {token["id"]: token["content"] for token in added if token["special"]}
body = "".join(special.values()) + " ".join(special.values())


def special_ids(text):
    return special.keys() & set(tokenizer.encode(text, add_special_tokens=False).ids)


def wrap(*options):
    command = [sys.argv[1], "wrap", "--source", body, *options]
    return subprocess.run(command, input=body, capture_output=True, text=True, check=True).stdout


assert special_ids(body) == special.keys()
assert special_ids(wrap()), "the built-in table alone would pass, so this shows nothing"
for form in ("angle", "bracket"):
    assert not special_ids(wrap("--tokenizer", path, "--form", form))
print(f"none of {len(special)} special tokens survives")
