from zsar.datasets.demo import draw_demo
from zsar.params.project import Params
from zsar.pipeline.files import DEMO


def run(params: Params) -> None:
    draw_demo(DEMO)
