"""Every combination of the settings on the command line, or a sample of them."""

import argparse
import itertools
import random

from .builds import Job, Target
from .kernels import Kernel


def create_jobs(kernel: Kernel, arguments: argparse.Namespace) -> list[Job]:
    targets = itertools.product(arguments.march, arguments.levels, arguments.routes)
    elements = filter(kernel.supports_element, arguments.types)
    settings = list(
        itertools.product(elements, itertools.starmap(Target, targets), arguments.threads)
    )
    if arguments.sample:
        rng = random.Random(f"{arguments.seed} {kernel.name}")
        settings = rng.sample(settings, min(arguments.sample, len(settings)))

    shapes = [kernel.resolve_shape(size) for size in arguments.sizes or [None]]
    if arguments.work:
        max_work = arguments.work * kernel.count_operations(kernel.resolve_shape())
        shapes = list(dict.fromkeys(kernel.reduce_shape(shape, max_work) for shape in shapes))
    return [
        Job(kernel, element, shape, threads, target)
        for element, target, threads in settings
        for shape in shapes
    ]
