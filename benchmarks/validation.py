"""python -m benchmarks.validation [FOLDER]: kamp's share of the CPU time of one validation.

The model's time is that of its forward passes. Loading it, and importing PyTorch and kamp, is timed apart.
Without a folder, the model is a random GPT-2 of one layer and width 16.
"""

import argparse
import time

import kamp


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.validation", description=__doc__)
    parser.add_argument("folder", nargs="?", help="a causal model over two letters, then BOS, SEP and EOS")
    parser.add_argument("--lang", default="catalog:majority")
    parser.add_argument("--only")
    parser.add_argument("--accept", default="argmax:1,0")
    given = parser.parse_args()
    start = time.process_time()
    import torch
    from transformers import AutoModelForCausalLM, GPT2Config, GPT2LMHeadModel

    torch.manual_seed(0)
    torch.set_num_threads(1)
    if given.folder:
        model = AutoModelForCausalLM.from_pretrained(given.folder, use_safetensors=True)
    else:
        sizes = {"vocab_size": 6, "n_positions": 154, "n_embd": 16, "n_layer": 1, "n_head": 1}
        model = GPT2LMHeadModel(GPT2Config(**sizes, bos_token_id=2, eos_token_id=4))
    marker = {"eos": "EOS"} if given.accept.startswith("next") else {"sep": "SEP"}

    def validate(**sizes: int) -> kamp.Report:
        lang = kamp.define(given.lang)
        vocab = [*lang.alphabet, "BOS", "SEP", "EOS"]
        return kamp.validate(
            model, lang, only=given.only, vocab=vocab, bos="BOS", accept=given.accept, **marker, **sizes
        )

    validate(max_length=8, samples=1)  # Both sides import some of their modules on first use.
    loading = time.process_time() - start
    starts, ends = [], []
    model.register_forward_pre_hook(lambda *_: starts.append(time.process_time()))
    model.register_forward_hook(lambda *_: ends.append(time.process_time()))

    start = time.process_time()
    report = validate()
    total, forward = time.process_time() - start, sum(ends) - sum(starts)
    print(f"{report.total.words:,} words, {report.total.wrong:,} wrong")
    own = total - forward
    print(f"loading {loading:.2f} s, forward passes {forward:.2f} s, kamp {own:.2f} s")
    print(f"kamp's share once the model is loaded: {own / total:.0%}")


if __name__ == "__main__":
    main()
