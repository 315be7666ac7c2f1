"""odd_chart.py FILE: charts a result that a short run of the benchmark cannot give."""

import sys
from dataclasses import replace
from pathlib import Path

from benchmark.builds import Job
from benchmark.chart import write_chart
from benchmark.kernels import Shape, find_kernels
from benchmark.measure import Measurement, Timing
from tooling.process import CommandTimeout

kernel = replace(find_kernels(["product/order/ijk"])[0], name='<a> & "b"')
job = Job(kernel, "float", kernel.resolve_shape(Shape([1000])), threads=2)
result = Measurement(
    job, {"tessera": Timing(1, rounds=[0.5])}, {"polly": CommandTimeout("too slow")}
)
write_chart([result], 60, Path(sys.argv[1]))
