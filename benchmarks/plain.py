"""The usual transformers script, which `zsar predict` is measured against.

python -m benchmarks.plain FOLDER CLASSES_FILE
"""

import json
import sys
from pathlib import Path

import av
import torch
from PIL.Image import Image
from transformers import AutoModel, AutoProcessor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SIGLIP = "google/siglip2-base-patch16-224"


def read_frames(path: Path, count: int) -> list[Image]:
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    return [frames[(2 * i + 1) * len(frames) // (2 * count)].to_image() for i in range(count)]


@torch.inference_mode()
def main(folder: Path, classes: list[str]) -> None:
    model, processor = (
        AutoModel.from_pretrained(SIGLIP).to(DEVICE),
        AutoProcessor.from_pretrained(SIGLIP),
    )
    prompts = [f"a video of {name}." for name in classes]
    tokens = processor(text=prompts, padding="max_length", max_length=64, return_tensors="pt")
    texts = torch.nn.functional.normalize(
        model.get_text_features(**tokens.to(DEVICE)).pooler_output
    )
    results = []
    for path in sorted(folder.rglob("*.mp4")):
        pixels = processor(images=read_frames(path, 8), return_tensors="pt").to(DEVICE)
        frames = torch.nn.functional.normalize(model.get_image_features(**pixels).pooler_output)
        best = classes[int((texts @ frames.mean(0)).argmax())]
        results.append({"video": str(path), "labels": [{"label": best}]})
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).read_text().splitlines())
