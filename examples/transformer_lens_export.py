"""Compile balanced brackets to a softmax transformer, and look inside it with TransformerLens.

    pip install '.[torch]' 'transformer_lens>=4.5'
    python examples/transformer_lens_export.py

TransformerLens gives all layers one shape, so smaller heads and feed-forward maps are padded with zeros.
It has one mask for all heads too. `load` takes causal models without layer norm, as compiled C-RASP is.
"""

import itertools
import math

import kamp

try:
    import torch
    from transformer_lens.config import TransformerBridgeConfig
    from transformer_lens.model_bridge import TransformerBridge
except ImportError:
    raise SystemExit("In kamp's folder, first: pip install '.[torch]' 'transformer_lens>=4.5'") from None

MAX_LENGTH = 12


def put(layer, weight, bias, row=0):
    layer.weight[row : row + len(weight), : weight.shape[1]] = weight
    layer.bias[row : row + len(bias)] = bias


@torch.no_grad()
def load(module):
    """A TransformerLens model with the weights of a module from `to_torch`."""
    attentions = [block.attention for block in module.layers if block.attention]
    if any(list(attention) != ["past"] for attention in attentions):
        raise ValueError("every head must be causal")
    width = module.embedding.embedding_dim
    d_head = max(attention["past"].head_dim for attention in attentions)
    longest = module.tokenize([[module.vocabulary[0]] * module.max_length])
    config = TransformerBridgeConfig(
        d_model=width,
        d_head=d_head,
        n_heads=max(attention["past"].num_heads for attention in attentions),
        d_mlp=max(block.hidden.out_features for block in module.layers if block.hidden),
        n_layers=len(module.layers),
        n_ctx=longest["tokens"].shape[1],
        d_vocab=len(module.vocabulary),
        d_vocab_out=1,
        act_fn="relu",
        normalization_type=None,
    )
    model = TransformerBridge.boot_native(config, device="cpu", dtype=module.readout.weight.dtype)
    for parameter in model.parameters():
        parameter.zero_()

    model.embed.weight.copy_(module.embedding.weight)
    model.pos_embed.weight.copy_(module.encoding(longest["features"][0]))
    put(model.unembed, module.readout.weight, module.readout.bias)
    for block, target in zip(module.layers, model.blocks, strict=True):
        if block.hidden:
            put(getattr(target.mlp, "in"), block.hidden.weight, block.hidden.bias)
            put(target.mlp.out, block.output.weight, block.output.bias)
        if block.attention:
            load_attention(block.attention["past"], target.attn, width, d_head)
    return model


def load_attention(source, target, width, d_head):
    apart = (source.q_proj_weight, source.k_proj_weight, source.v_proj_weight)
    weights = apart if source.in_proj_weight is None else source.in_proj_weight.chunk(3)
    size = source.head_dim
    scales = (math.sqrt(d_head / size), 1, 1)  # Each library divides scores by the root of its own head size.
    for head in range(source.num_heads):
        rows, first = slice(head * size, (head + 1) * size), head * d_head
        for name, weight, bias, scale in zip(
            "qkv", weights, source.in_proj_bias.chunk(3), scales, strict=True
        ):
            put(getattr(target, name), weight[rows, :width] * scale, bias[rows] * scale, first)
        target.o.weight[:, first : first + size] = source.out_proj.weight[:width, rows]
    target.o.bias.copy_(source.out_proj.bias[:width])


@torch.no_grad()
def main():
    language = kamp.define("catalog:dyck1")
    module = language.compile("softmax", max_length=MAX_LENGTH).to_torch()
    model = load(module)

    words = ["".join(word) for word in itertools.product(language.alphabet, repeat=MAX_LENGTH)]
    tokens, wanted = module.tokenize(words)["tokens"], torch.tensor(language.accepts_many(words))

    def right(logits):
        return f"{int(((logits[:, -1, 0] > 0) == wanted).sum())} of {len(words)}"

    print(f"TransformerLens agrees with the formula on {right(model(tokens))} words of length {MAX_LENGTH}")
    for layer, block in enumerate(module.layers):
        if block.attention:
            hook = (f"blocks.{layer}.attn.hook_pattern", lambda pattern, hook: torch.zeros_like(pattern))
            logits = model.run_with_hooks(tokens, fwd_hooks=[hook])
            print(f"without the attention of layer {layer}: {right(logits)}")


if __name__ == "__main__":
    main()
