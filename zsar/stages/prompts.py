from zsar.extract.networks import Model
from zsar.extract.prompts import embed_prompts, models_with_text
from zsar.names import phrase_of
from zsar.params.project import Params
from zsar.pipeline.files import Files
from zsar.store.files import read_json
from zsar.store.hdf5 import open_arrays, write_arrays


def run(params: Params, files: Files) -> None:
    classes = read_json(files.classes)
    if classes["own_features"]:
        with open_arrays(files.features("frames")) as file:
            models = {"frames": Model.of(params, "frames")} if "frames" in file else {}
    else:
        models = models_with_text(params)
    phrases = [phrase_of(name, params.words.aliases) for name in classes["names"]]
    arrays = embed_prompts(models, phrases, classes["descriptions"], params)
    write_arrays(files.features("prompts"), {"phrases": phrases, **arrays}, {"kind": "prompts"})
