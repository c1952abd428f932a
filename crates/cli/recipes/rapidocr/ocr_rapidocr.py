"""RapidOCR on ONNX Runtime, for whole pages or for single lines."""

import argparse

import numpy
from rapidocr.main import RapidOCR
from serve import Request, serve

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("models", help="the folder of .onnx files")
parser.add_argument(
    "--lines", action="store_true", help="each input is one line of text"
)
parser.add_argument("--threads", type=int, default=1)
arguments = parser.parse_args()

engine = RapidOCR(
    params={
        "Global.model_root_dir": arguments.models,
        "Global.log_level": "error",
        "Global.use_det": not arguments.lines,
        "Global.use_cls": False,
        "EngineConfig.onnxruntime.intra_op_num_threads": arguments.threads,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    }
)

# RapidOCR loads each model on its first use, which must count as loading and not as a page.
blank = numpy.full((48, 48, 3), 255, dtype=numpy.uint8)
engine(blank, use_det=False)
if not arguments.lines:
    engine(blank, use_det=True)


def read(request: Request) -> str:
    return "\n".join(getattr(engine(request.input), "txts", None) or ())


serve(read)
