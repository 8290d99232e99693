"""The token estimate against real tokenizers, on invented samples. It needs the `semantic` extra."""

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from brain.recall.tokens import estimate_tokens

TOKENIZERS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "FacebookAI/xlm-roberta-base")
SAMPLES = {
    "prose": "The water shutoff is behind the dryer, and the tenant would like a call thirty minutes ahead.",
    "digest line": "- plumbing: [[Marlow Plumbing]], then [[Quickdrain]] [keiwmrtigs stated 2026-03-02]",
    "numbers": "Invoice 20931: $1,482.50 on 03/14/2026, ref 88213-0042, phone 555-0142",
    "code": "for (i = 0; i < n; i++) { total += rows[i].get_amount(cfg->rate); }",
    "German": "Die Heizungsanlage wurde gestern vom Hausmeister überprüft und läuft wieder.",
    "Russian": "Владелец просит сначала согласовать ремонт по телефону.",
    "Chinese": "业主要求先批准维修，水阀在地下室的烘干机后面。",
}


def main() -> None:
    tokenizers = [Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile() for name in TOKENIZERS]
    print("estimate / count for", ", ".join(TOKENIZERS))
    for name, text in SAMPLES.items():
        counts = (len(tokenizer.encode(text, add_special_tokens=False).ids) for tokenizer in tokenizers)
        print(f"{name:<12}", *(f"{estimate_tokens(text) / count:5.2f}" for count in counts))


if __name__ == "__main__":
    main()
