"""Prints a random program on buffers, full of moves that tempt a pass to make views of them.

usage: random_aliases.py manual|automatic

The argument says who frees its buffers. It reads nothing that is unset or freed, and no parallel
loops read what they write, so it must print the same checksums however it is compiled.
"""

import contextlib
import itertools
import math
import os
import random
import sys
from dataclasses import dataclass, replace

SEED = int(os.environ.get("TEST_SEED", "0"))
ROUNDS = max(1, int(os.environ.get("TEST_PERCENT", "100")) // 100)
IS_MANUAL = sys.argv[1] == "manual"
rng = random.Random(f"{SEED} {IS_MANUAL}")

SHAPE = (4, 3)  # of arguments and globals
SHARED = frozenset(["the arguments and the variable"])


def times(a, b):
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def row_major(shape):
    strides = [1] * len(shape)
    for dim in reversed(range(1, len(shape))):
        strides[dim - 1] = times(strides[dim], shape[dim])
    return tuple(strides)


def listed(items):
    return ", ".join("?" if item is None else str(item) for item in items)


@dataclass(frozen=True)
class Buffer:
    name: str
    shape: tuple
    roots: frozenset  # all that it may be a view of
    is_dynamic: bool = False
    layout: tuple | None = None  # the strides and offset of its type, where None is `?`

    @property
    def strides(self):
        shown = [None if self.is_dynamic else size for size in self.shape]
        return self.layout[0] if self.layout else row_major(shown)

    @property
    def offset(self):
        return self.layout[1] if self.layout else 0

    @property
    def type(self):
        sizes = "".join("?x" if self.is_dynamic else f"{size}x" for size in self.shape)
        layout = f", strided<[{listed(self.strides)}], offset: {listed([self.offset])}>"
        return f"memref<{sizes}i32{layout if self.layout else ''}>"

    @property
    def is_writable(self):
        return "constant" not in self.roots


def any_type(rank):
    return Buffer("", (0,) * rank, frozenset(), True, ((None,) * rank, None)).type


def loops(rank):
    return [f"d{k}" for k in range(rank)]


class Case:
    """The body of one function. A method that cannot write its statement writes nothing."""

    def __init__(self):
        self.lines, self.count, self.depth = [], 0, 0
        self.buffers = [
            Buffer("%a", SHAPE, SHARED),
            Buffer("%b", SHAPE, SHARED, layout=((None, None), None)),
            Buffer("%variable", SHAPE, SHARED),
            Buffer("%constant", SHAPE, frozenset(["constant"])),
        ]
        self.owned = []  # by the present block
        self.counters = []  # each is 0 and then 1
        self.focus = rng.choice(self.buffers)

    def value(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def index(self, number):
        return self.value(f"arith.constant {number} : index")

    def hidden(self, number):
        return self.value(f"arith.muli {self.index(number)}, %one : index")

    def define(self, buffer, text):
        self.buffers.append(replace(buffer, name=self.value(text)))
        self.focus = self.buffers[-1]
        return self.focus

    def pick(self, suits=lambda buffer: True):
        """If possible, the buffer in focus or an alias of it."""
        fitting = [buffer for buffer in self.buffers if suits(buffer)]
        if self.focus in fitting and rng.random() < 0.9:
            return self.focus
        pool = [buffer for buffer in fitting if buffer.roots & self.focus.roots] or fitting
        return rng.choice(pool) if pool else None

    def writable(self):
        return self.pick(lambda buffer: buffer.is_writable)

    def allocate(self, shape):
        is_dynamic = rng.random() < 0.2
        sizes = [self.hidden(size) for size in shape if is_dynamic]
        buffer = Buffer("", tuple(shape), frozenset(), is_dynamic)
        name = self.value(f"memref.alloc({listed(sizes)}) : {buffer.type}")
        self.owned.append(replace(buffer, name=name, roots=frozenset([name])))
        return self.owned[-1]

    def generic(self, rank, operands, body, kind="parallel"):
        """The last of the (buffer, indices) is the output. Their elements are %x0, %x1..."""
        maps = [f"affine_map<({listed(loops(rank))}) -> ({listed(at)})>" for _, at in operands]
        *ins, out = (buffer for buffer, _ in operands)
        inputs = f"ins({listed(x.name for x in ins)} : {listed(x.type for x in ins)})"
        kinds = listed([f'"{kind}"'] * rank)
        self.lines.append(
            f"linalg.generic {{indexing_maps = [{listed(maps)}], iterator_types = [{kinds}]}} "
            f"{inputs if ins else ''} outs({out.name} : {out.type}) {{\n"
            f"^bb0({listed(f'%x{k}: i32' for k in range(len(operands)))}):"
        )
        result = body()
        self.lines.append(f"linalg.yield {result} : i32 }}")

    def cast_to_any(self, buffer):
        rank = len(buffer.shape)
        name = self.value(f"memref.cast {buffer.name} : {buffer.type} to {any_type(rank)}")
        return replace(buffer, name=name, is_dynamic=True, layout=((None,) * rank, None))

    def place_in(self, buffer):
        return f"{buffer.name}[{listed(self.index(rng.randrange(n)) for n in buffer.shape)}]"

    def start_of(self, size, whole):
        if size < whole and self.counters and rng.random() < 0.7:
            return rng.choice(self.counters)
        start = rng.randint(0, whole - size)
        return self.hidden(start) if rng.random() < 0.3 else start

    # Moves. Each gives the shape of its result, and a function that writes it there.

    def _copy(self, src):
        def write(dst):
            self.lines.append(
                f"memref.copy {src.name}, {dst.name} : {src.type} to {dst.type}"
                if rng.random() < 0.5
                else f"linalg.copy ins({src.name} : {src.type}) outs({dst.name} : {dst.type})"
            )

        return src.shape, write

    def _rearrange(self, src):
        """Adds an axis, and perhaps flips or permutes some."""
        sizes, at = list(src.shape), loops(len(src.shape))
        if rng.random() < 0.2:
            dim = rng.randrange(len(at))
            at[dim] = f"{sizes[dim] - 1} - d{dim}"
        order = list(range(len(sizes)))
        if len(sizes) < 3 and rng.random() < 0.6:
            order.insert(rng.randint(0, len(order)), len(sizes))
            sizes.append(rng.choice([1, 1, 2]))
        if rng.random() < 0.5:
            rng.shuffle(order)
        return [sizes[k] for k in order], lambda dst: self.generic(
            len(sizes), [(src, at), (dst, [f"d{k}" for k in order])], lambda: "%x0"
        )

    def _load(self, src):
        """A slice or a flip, and perhaps a lookup along one axis."""
        sizes = [rng.choice([size, rng.randint(1, size)]) for size in src.shape]
        starts = [self.start_of(*pair) for pair in zip(sizes, src.shape, strict=True)]
        looked_up = rng.randrange(len(sizes)) if rng.random() < 0.3 else None
        operands = []
        if looked_up is not None:
            rows = src.shape[looked_up]
            wraps = rng.random() < 0.5
            indices = self.allocate([sizes[looked_up]])
            for k in range(sizes[looked_up]):
                row = self.value(f"arith.constant {rng.randrange(-rows * wraps, rows)} : i32")
                self.lines.append(
                    f"memref.store {row}, {indices.name}[{self.index(k)}] : {indices.type}"
                )
            operands = [(indices, [f"d{looked_up}"])]

        def position(dim):
            if dim == looked_up:
                row = self.value("arith.index_cast %x0 : i32 to index")
                if not wraps:
                    return row
                is_negative = self.value(f"arith.cmpi slt, {row}, {self.index(0)} : index")
                wrapped = self.value(f"arith.addi {row}, {self.index(rows)} : index")
                return self.value(f"arith.select {is_negative}, {wrapped}, {row} : index")
            at = self.value(f"linalg.index {dim} : index")
            if rng.random() < 0.2:
                at = self.value(f"arith.subi {self.index(sizes[dim] - 1)}, {at} : index")
            start = starts[dim] if isinstance(starts[dim], str) else self.index(starts[dim])
            return self.value(f"arith.addi {start}, {at} : index")

        def body():
            at = listed(position(dim) for dim in range(len(sizes)))
            return self.value(f"memref.load {src.name}[{at}] : {src.type}")

        return sizes, lambda dst: self.generic(
            len(sizes), [*operands, (dst, loops(len(sizes)))], body
        )

    def _crop(self, src):
        sizes = [rng.randint(1, size) for size in src.shape]

        def body():
            at = listed(self.value(f"linalg.index {dim} : index") for dim in range(len(sizes)))
            return self.value(f"memref.load {src.name}[{at}] : {src.type}")

        return sizes, lambda dst: self.generic(len(sizes), [(dst, loops(len(sizes)))], body)

    def move(self, ways=None):
        src = self.pick()
        shape, write = rng.choice(ways or [self._copy, self._rearrange, self._load])(src)
        self.focus = self.allocate(shape)
        self.buffers.append(self.focus)
        write(self.focus)

    def move_again(self):
        """Into a buffer that has been used."""
        dst = self.writable()
        if src := self.pick(lambda other: other.shape == dst.shape and not other.roots & dst.roots):
            self._copy(src)[1](dst)

    def move_into_row(self):
        dst = self.writable()
        at = loops(len(dst.shape) - 1)
        row = self.allocate(dst.shape[1:])
        self.lines.append(f"linalg.fill ins(%prime : i32) outs({row.name} : {row.type})")
        self.generic(len(at), [(row, at), (dst, [0, *at])], lambda: "%x0")

    def move_in_order(self):
        """Its sides may overlap, even through the arguments."""
        dst = self.writable()
        self.perhaps(0.6, dst, [Case.disguise])
        src = self.pick(lambda other: len(other.shape) == len(dst.shape))
        sizes = tuple(map(min, src.shape, dst.shape))
        src = src if src.shape == sizes else self.window(src, sizes)
        dst = dst if dst.shape == sizes else self.window(dst, sizes)
        at = loops(len(sizes))
        flipped = [f"{sizes[0] - 1} - d0", *at[1:]]
        self.generic(len(at), [(src, flipped), (dst, at)], lambda: "%x0", "reduction")

    # Aliases

    def window(self, src, sizes):
        starts = [self.start_of(*pair) for pair in zip(sizes, src.shape, strict=True)]
        parts = [src.offset] + [
            times(None if isinstance(start, str) else start, stride)
            for start, stride in zip(starts, src.strides, strict=True)
        ]
        layout = (src.strides, None if None in parts else sum(parts))
        view = Buffer("", tuple(sizes), src.roots, False, layout)
        return self.define(
            view,
            f"memref.subview {src.name}[{listed(starts)}] [{listed(sizes)}] "
            f"[{listed([1] * len(sizes))}] : {src.type} to {view.type}",
        )

    def subview(self):
        src = self.pick()
        self.window(src, [rng.choice([size, rng.randint(1, size)]) for size in src.shape])

    def transpose(self):
        src = self.pick()
        order = rng.sample(range(len(src.shape)), len(src.shape))
        layout = (tuple(src.strides[k] for k in order), src.offset)
        view = replace(src, shape=tuple(src.shape[k] for k in order), layout=layout)
        how = f"({listed(loops(len(order)))}) -> ({listed(f'd{k}' for k in order)})"
        self.define(view, f"memref.transpose {src.name} {how} : {src.type} to {view.type}")

    def expand(self):
        src = self.pick(lambda buffer: len(buffer.shape) < 3 and not buffer.is_dynamic)
        inner = rng.choice([n for n in range(1, src.shape[0] + 1) if src.shape[0] % n == 0])
        layout = src.layout and ((times(src.strides[0], inner), *src.strides), src.offset)
        view = replace(src, shape=(src.shape[0] // inner, inner, *src.shape[1:]), layout=layout)
        groups = [[0, 1], [2]][: len(src.shape)]
        self.define(
            view,
            f"memref.expand_shape {src.name} {groups} output_shape {list(view.shape)} "
            f": {src.type} into {view.type}",
        )

    def collapse(self):
        if src := self.pick(lambda buffer: len(buffer.shape) > 1 and not buffer.layout):
            view = replace(src, shape=(src.shape[0] * src.shape[1], *src.shape[2:]))
            groups = [[0, 1], [2]][: len(view.shape)]
            self.define(
                view, f"memref.collapse_shape {src.name} {groups} : {src.type} into {view.type}"
            )

    def cast(self):
        src = self.pick()
        view = replace(src, is_dynamic=not src.is_dynamic)
        self.define(view, f"memref.cast {src.name} : {src.type} to {view.type}")

    def reinterpret(self):
        if src := self.pick(lambda buffer: not buffer.layout):
            size = math.prod(src.shape)
            view = Buffer("", (size,), src.roots)
            self.define(
                view,
                f"memref.reinterpret_cast {src.name} to offset: [0], sizes: [{size}], strides: [1] "
                f": {src.type} to {view.type}",
            )

    def disguise(self, through_memory=False):
        """An alias that is no view."""
        first = self.pick()
        second = self.pick(lambda other: other.shape == first.shape)
        x, y = self.cast_to_any(first), self.cast_to_any(second)
        ways = [
            f"arith.select %flag, {x.name}, {y.name} : {x.type}",
            f"scf.if %flag -> {x.type} {{ scf.yield {x.name} : {x.type} }} "
            f"else {{ scf.yield {y.name} : {x.type} }}",
            f"scf.for %turn = {self.index(0)} to %one step %one iter_args(%carried = {y.name}) "
            f"-> {x.type} {{ scf.yield {x.name} : {x.type} }}",
        ]
        if IS_MANUAL and through_memory:
            cell = self.value(f"memref.alloca() : memref<{x.type}>")
            self.lines.append(f"memref.store {x.name}, {cell}[] : memref<{x.type}>")
            ways = [f"memref.load {cell}[] : memref<{x.type}>"]
        elif IS_MANUAL:
            ways.append(f"func.call @same{len(x.shape)}({x.name}) : ({x.type}) -> {x.type}")
        self.define(replace(x, roots=x.roots | y.roots), rng.choice(ways))

    def stash(self):
        self.disguise(through_memory=True)

    # Reads and writes

    def digest(self, src):
        def body():
            scaled = self.value("arith.muli %x1, %prime : i32")
            return self.value(f"arith.addi {scaled}, %x0 : i32")

        rank = len(src.shape)
        total = Buffer("%sum", (), frozenset())
        self.generic(rank, [(src, loops(rank)), (total, [])], body, "reduction")

    def read(self):
        self.digest(self.pick())

    def store(self):
        dst = self.writable()
        number = self.value(f"arith.constant {rng.randrange(1000)} : i32")
        self.lines.append(f"memref.store {number}, {self.place_in(dst)} : {dst.type}")

    def update(self):
        """It reads the buffer as its output."""
        dst = self.writable()
        at = loops(len(dst.shape))
        self.generic(len(at), [(dst, at)], lambda: self.value("arith.addi %x0, %prime : i32"))

    def map_in_place(self):
        """It reads the buffer as an input."""
        dst = self.writable()
        at = loops(len(dst.shape))
        self.generic(len(at), [(dst, at)] * 2, lambda: self.value("arith.muli %x0, %x0 : i32"))

    def fill(self):
        dst = self.writable()
        self.lines.append(f"linalg.fill ins(%prime : i32) outs({dst.name} : {dst.type})")

    def fill_row(self):
        dst = self.writable()
        at = loops(len(dst.shape) - 1)
        self.generic(len(at), [(dst, [0, *at])], lambda: "%prime")

    def fill_window(self):
        self.subview()
        self.fill()

    def fill_perhaps(self):
        with self.region("scf.if %flag"):
            self.fill()

    def call(self):
        if rng.random() < 0.4:
            self.lines.append("func.call @change_variable() : () -> ()")
        else:
            dst = self.cast_to_any(self.writable())
            self.lines.append(f"func.call @change{len(dst.shape)}({dst.name}) : ({dst.type}) -> ()")

    def free(self):
        buffer = self.pick(lambda buffer: buffer in self.owned)
        if IS_MANUAL and buffer:
            self.lines.append(f"memref.dealloc {buffer.name} : {buffer.type}")
            self.forget(buffer)

    def free_or_read(self):
        buffer = self.pick(lambda buffer: buffer in self.owned)
        if IS_MANUAL and buffer:
            self.lines.append(
                f"scf.if %flag {{ memref.dealloc {buffer.name} : {buffer.type} }} else {{"
            )
            self.digest(buffer)
            self.lines.append("}")
            self.forget(buffer)

    def forget(self, buffer):
        self.owned.remove(buffer)
        self.buffers = [other for other in self.buffers if not other.roots & buffer.roots]

    # Control flow

    @contextlib.contextmanager
    def region(self, opening=None):
        counter = f"%i{self.depth}"
        opening = opening or rng.choice(
            [
                f"affine.for {counter} = 0 to 2",
                f"scf.for {counter} = {self.index(0)} to {self.index(2)} step %one",
            ]
        )
        outer = self.buffers, self.owned, self.counters
        self.buffers, self.owned = list(self.buffers), []
        self.counters = self.counters + [counter] * (counter in opening)
        self.lines.append(opening + " {")
        self.depth += 1
        yield
        self.depth -= 1
        self.lines.append("}")
        self.buffers, self.owned, self.counters = outer

    def read_in_loop(self):
        with self.region():
            self.read()
            self.update()

    def jump(self):
        if self.depth == 0:
            self.count += 1
            self.lines.append(f"cf.br ^next{self.count}\n^next{self.count}:")
        self.perhaps(0.7, self.focus, [Case.update])

    def perhaps(self, chance, buffer, actions):
        self.focus = buffer
        if rng.random() < chance:
            rng.choice(actions)(self)
        return self.focus

    def tell(self, source, side, event, noise):
        """A move, then the event on one of its sides, and then reads of both.

        Without noise, the event is all that can keep the move from being a view.
        """
        if source == "shared":
            self.focus = self.focus if noise else rng.choice(self.buffers[::2])
            src = self.perhaps(noise, self.focus, VIEWS)
        else:
            self.move([self._copy])
            src = self.focus
            self.update()
        alias = self.perhaps(source == "escaped", src, [Case.disguise, Case.stash])

        # An old destination may have old aliases, and lie outside the loop.
        dst = rng.random() < noise and self.allocate(src.shape)
        if dst:
            self.buffers.append(dst)
            self.perhaps(1, dst, [Case.fill])
            self.perhaps(0.5, dst, [*VIEWS, Case.disguise, Case.stash])
        with self.region() if rng.random() < noise else contextlib.nullcontext():
            self.focus = src
            if dst:
                self.perhaps(0.5, dst, [Case.read])
                self._copy(src)[1](dst)
            else:
                self.move(None if rng.random() < noise else [self._copy])
                dst = self.focus
            self.perhaps(1 - noise, dst, [Case.read])
            target = dst if side == "destination" else rng.choice([src, alias])
            after = self.perhaps(1, target, [event])
            if event in (Case.disguise, Case.stash):
                self.update()
            self.perhaps(noise, rng.choice([src, dst]), EVENTS)
            self.perhaps(1, after if event in VIEWS and target == dst else dst, [Case.read])
            self.perhaps(0.5, src, [Case.read])

    def chain(self):
        """Moves of moves, with views between them."""
        self.perhaps(0.3, self.focus, VIEWS)
        with self.region() if rng.random() < 0.25 else contextlib.nullcontext():
            src = self.focus
            for _ in range(rng.randint(2, 3)):
                self.move([self._rearrange, self._load] * 2 + [self._crop])
                moved = self.perhaps(0.6, self.focus, [*VIEWS, Case.collapse])
                self.perhaps(0.1, src, EVENTS)
                self.focus = moved
            self.read()

    def function(self, number):
        """The function, and the calls that print its checksum and that of its result."""
        result = rng.random() < 0.15 and self.pick(
            lambda buffer: buffer in self.owned and not buffer.is_dynamic
        )
        result = result or self.allocate([1])
        if result not in self.buffers:
            self.lines.append(f"linalg.fill ins(%prime : i32) outs({result.name} : {result.type})")
        a, b = self.buffers[:2]
        body = "\n".join(self.lines)
        rank = len(result.shape)
        release = f"memref.dealloc %result : {result.type}" if IS_MANUAL else ""
        return f"""
func.func private @case{number}(%a: {a.type}, %b: {b.type}, %flag: i1, %one: index)
    -> (i32, {result.type}) {{
%prime = arith.constant 31 : i32
%variable = memref.get_global @variable : {a.type}
%constant = memref.get_global @constant : {a.type}
%sum = memref.alloca() : memref<i32>
memref.store %prime, %sum[] : memref<i32>
{body}
%checksum = memref.load %sum[] : memref<i32>
return %checksum, {result.name} : i32, {result.type}
}}
func.func private @call{number}(%a: {a.type}, %b: {b.type}, %flag: i1, %one: index) {{
%checksum, %result = func.call @case{number}(%a, %b, %flag, %one)
    : ({a.type}, {b.type}, i1, index) -> (i32, {result.type})
%name = arith.constant {number} : i32
%any = memref.cast %result : {result.type} to {any_type(rank)}
func.call @show{rank}(%name, %checksum, %any) : (i32, i32, {any_type(rank)}) -> ()
{release}
return
}}"""


VIEWS = [Case.subview, Case.transpose, Case.expand, Case.collapse, Case.cast, Case.reinterpret]
EVENTS = [
    *(
        Case.move,
        Case.move_again,
        Case.move_into_row,
        Case.move_in_order,
        Case.disguise,
        Case.stash,
    ),
    *(Case.store, Case.update, Case.map_in_place, Case.call, Case.read_in_loop, Case.jump),
    *(Case.fill, Case.fill_row, Case.fill_window, Case.fill_perhaps),
    *[Case.free, Case.free_or_read] * IS_MANUAL,
]


def cases():
    sources, sides = ["shared", "private", "escaped"], ["source", "destination"]
    stories = list(itertools.product(sources, sides, EVENTS))
    stories += itertools.product(sources, ["destination"], VIEWS)
    for _ in range(ROUNDS):
        for story in stories:
            case = Case()
            case.tell(*story, noise=0 if IS_MANUAL else 0.3)
            yield case
        for story in rng.sample(stories, 30):
            case = Case()
            case.tell(*story, noise=0.3)
            yield case
        for _ in range(40):
            case = Case()
            case.chain()
            yield case


def helpers(rank):
    buffer = Buffer("%buffer", (0,) * rank, frozenset(), True, ((None,) * rank, None))
    changing, showing = Case(), Case()
    changing.buffers = [buffer]
    changing.update()
    showing.digest(buffer)
    change, show = "\n".join(changing.lines), "\n".join(showing.lines)
    same = f"""func.func private @same{rank}(%buffer: {buffer.type}) -> {buffer.type} {{
return %buffer : {buffer.type}
}}"""
    return f"""{same if IS_MANUAL else ""}
func.func private @change{rank}(%buffer: {buffer.type}) {{
%prime = arith.constant 31 : i32
{change}
return
}}
func.func private @show{rank}(%name: i32, %checksum: i32, %buffer: {buffer.type}) {{
%prime = arith.constant 31 : i32
%sum = memref.alloca() : memref<i32>
memref.store %checksum, %sum[] : memref<i32>
{show}
%total = memref.load %sum[] : memref<i32>
vector.print %name : i32 punctuation <comma>
vector.print %total : i32
return
}}"""


def program():
    dense, strided = (buffer.type for buffer in Case().buffers[:2])
    text = ""
    for name in ("variable", "constant", "first", "second"):
        data = [[rng.randrange(1000) for _ in range(SHAPE[1])] for _ in range(SHAPE[0])]
        kind = "constant" if name == "constant" else ""
        text += f'memref.global "private" {kind} @{name} : {dense} = dense<{data}>\n'
    text += "".join(helpers(rank) for rank in (1, 2, 3))
    functions = [case.function(number) for number, case in enumerate(cases())]
    text += "".join(functions)
    signature = f"({dense}, {strided}, i1, index) -> ()"
    calls = "".join(
        f"func.call @restore() : () -> ()\n"
        f"func.call @call{number}(%a, %b, %flag, %one) : {signature}\n"
        f"func.call @show2(%name, %name, %any) : (i32, i32, {any_type(2)}) -> ()\n"
        for number in range(len(functions))
    )
    return f"""{text}
memref.global "private" @spare : {dense} = uninitialized
func.func private @change_variable() {{
%variable = memref.get_global @variable : {dense}
%any = memref.cast %variable : {dense} to {any_type(2)}
func.call @change2(%any) : ({any_type(2)}) -> ()
return
}}
func.func private @restore() {{
%variable = memref.get_global @variable : {dense}
%spare = memref.get_global @spare : {dense}
%first = memref.get_global @first : {dense}
%second = memref.get_global @second : {dense}
memref.copy %first, %variable : {dense} to {dense}
memref.copy %second, %spare : {dense} to {dense}
return
}}
func.func private @call_all(%a: {dense}, %other: {dense}, %flag: i1) {{
%one = arith.constant 1 : index
%name = arith.constant -1 : i32
%b = memref.cast %other : {dense} to {strided}
%any = memref.cast %other : {dense} to {any_type(2)}
{calls}return
}}
func.func @run() {{
%variable = memref.get_global @variable : {dense}
%spare = memref.get_global @spare : {dense}
%true = arith.constant true
%false = arith.constant false
func.call @call_all(%variable, %variable, %true) : ({dense}, {dense}, i1) -> ()
func.call @call_all(%spare, %spare, %false) : ({dense}, {dense}, i1) -> ()
func.call @call_all(%variable, %spare, %true) : ({dense}, {dense}, i1) -> ()
return
}}"""


print(program())
