"""Train a small PyTorch model on short words, and find where it departs from the formula on long ones."""

import json
import tempfile
from pathlib import Path

import kamp

try:
    import torch
except ImportError:
    raise SystemExit("This example needs PyTorch. In kamp's folder: pip install '.[torch]'") from None

majority = kamp.define("#a > #b")
VOCAB = ["a", "b", "BOS"]


class Recurrent(torch.nn.Module):
    """From ids of shape (words, positions) to one logit for each word."""

    def __init__(self, width=8):
        super().__init__()
        self.embed = torch.nn.Embedding(len(VOCAB), width)
        self.gru = torch.nn.GRU(width, width, batch_first=True)
        self.read = torch.nn.Linear(width, 1)

    def forward(self, ids):
        states, _ = self.gru(self.embed(ids))
        return self.read(states[:, -1])[:, 0]


with tempfile.TemporaryDirectory() as folder:
    kamp.dataset(majority, folder, splits={"train": (400, 5, 10)})
    rows = [json.loads(line) for line in Path(folder, "train.jsonl").read_text().splitlines()]

batches = []
for n in range(5, 11):
    alike = [row for row in rows if row["length"] == n]
    ids = torch.tensor([[VOCAB.index(token) for token in ["BOS", *row["word"]]] for row in alike])
    batches.append((ids, torch.tensor([float(row["label"]) for row in alike])))

torch.manual_seed(0)
model = Recurrent()
optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
for ids, labels in batches * 40:
    optimiser.zero_grad()
    torch.nn.functional.binary_cross_entropy_with_logits(model(ids), labels).backward()
    optimiser.step()

report = kamp.validate(model, majority, min_length=5, max_length=60, vocab=VOCAB, bos="BOS", accept="logit")
print(report)
