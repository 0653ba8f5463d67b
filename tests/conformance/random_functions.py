"""Writes the random C functions of programs.py, and their inputs."""

from __future__ import annotations

import random
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

ROWS = 384  # work-items in every launch
COLUMNS = 8  # inputs of each type in a row
SLOT = 8  # bytes for each result
FILLER = 0xA5  # what the output holds where nothing was stored
STATEMENTS = 10
BATCH = 50  # functions in each code object

# The arrays of an input row, widest first, and the types that each can be read as.
VIEWS = {
    "u64": "u64 i64",
    "f64": "f64",
    "u32": "u32 i32",
    "f32": "f32 f32x2",
    "u16": "u16 i16 u16x2 i16x2",
    "f16": "f16 f16x2",
    "u8": "u8 i8 u8x4 i8x4",
}
STORAGE = {view: storage for storage, views in VIEWS.items() for view in views.split()}
FLOAT_CODE = {16: "<e", 32: "<f", 64: "<d"}
MANTISSA = {16: 10, 32: 23, 64: 52}

FAMILIES = {
    "int": "u16 i16 u32 i32 u64 i64",
    "uint": "u16 u32 u64",
    "sint": "i16 i32 i64",
    "byte": "u8 i8",
    "float": "f16 f32 f64",
    "ivec": "u16x2 i16x2",
    "bvec": "u8x4 i8x4",
    "fvec": "f16x2 f32x2",
}

# One rule a line: result types, a colon, and C expressions separated by " ; ". The operands a, b, c and d have the
# result's type T unless "(a=u8 b=T)" says otherwise; "-> u32" stores the result as another type. U and S are T's
# unsigned and signed twins, BITS its width. K is a random shift, N a random constant of type T, CLASS a random set of
# float classes. «x,y» makes one rule with x and one with y.
RULES = """
int byte ivec bvec: a + b ; a - b ; a * b ; a * b + c ; min(a, b) ; max(a, b) ; add_sat(a, b) ; sub_sat(a, b)
int byte ivec: a >> (hide(b) & (BITS - 1)) ; a >> K
uint u8 u16x2: a << (b & (BITS - 1)) ; a << K
uint: a «&,|,^,& ~,| ~» b ; ~(a «&,|,^» b) ; ~a ; -a ; a + N ; N - a ; a * N
u16 u32: a + b + c ; (a ^ b) + c ; (a & b) | c ; a | b | c ; a ^ b ^ c ; (a & b) | (~a & c) ; (a | b) & ~c
u32 u64: (a << K) + b ; (a + b) << K ; (a << K) | b ; (a << «1,2,3,4») + b
u32: a «+,*» (i16)N ; (i16)N ; a + (b < c) ; a - (b < c) ; a + b + (c < d) ; a - b - (c < d)
u16 i16 u32 i32 ivec: «min,max»(«min,max»(a, b), c) ; max(min(a, b), min(max(a, b), c))
u16 i16 u32 i32 ivec: min(max(a, (T)3), (T)1000) ; «min,max»(add_sat(a, b), c)
sint i8 i16x2: max(a, (T)-a) ; max((T)(a - b), (T)(b - a))
u16 u32: max(a, b) - min(a, b) + c
int byte: a «<,<=,==,!=,>,>=» b ? c : d
u32 i32: a «<,<=,==,!=,>,>=» (i16)N ? b : c ; a «<,<=,==,!=,>,>=» (u16)N ? b : c
u32 u64: (a < b) «&,|,^,==» (c < d) ; a >> (b & (BITS - 1)) & 1 ? c : d ; a >> K & 1 ? b : c
int byte: quotient(a, b) ; remainder(a, b)
int: a «/,%» (T)«7,1000»
u32 i32 u64 i64: mul_high(a, b)
int: __builtin_«add,sub,mul»_overflow(a, b, &(T){0}) ? c : d
u32: ({ u32 carry, low = __builtin_«add,sub»c(a, b, 0, &carry); low ^ __builtin_«add,sub»c(c, d, carry, &carry) ^ carry; })
u32: (a & 0xffffff) * (b & 0xffffff) «,+ c» ; (u64)(a & 0xffffff) * (b & 0xffffff) >> 32
i32: (a << 8 >> 8) * (b << 8 >> 8) «,+ c» ; (i64)(a << 8 >> 8) * (b << 8 >> 8) >> 32
u64 (a=u32 b=u32): (u64)a * b «,+ c»
i64 (a=i32 b=i32): (i64)a * b «,+ c»
u32 (a=u16 b=u16): (u32)a * b + c ; a | (u32)b << 16
i32 (a=i16 b=i16): a * b + c
uint u8: rotate_«left,right»(a, b) ; rotate_left(a, K) ; __builtin_elementwise_bitreverse(a)
u32: ((u64)a << 32 | b) >> (c & 31) ; a >> 16 | b «<< 16,& 0xffff0000» ; (a & 0xffff) | (b & 0xffff0000)
uint u8: hide(__builtin_«clz,ctz»g(a, «-1,BITS»)) ; __builtin_popcountg(a) «,+ b,& 1»
u32 u64: __builtin_popcountg(~a) ; a «| ,& ~,^ »((T)1 << (b & (BITS - 1)))
i32: __builtin_clrsb(a)
uint: __builtin_bswapBITS(a)
u32 u64: a >> K & (((T)1 << K) - 1) ; a >> (b & 15) & (((T)1 << (c & 15)) - 1)
u32 u64: (((T)1 << (a & 31)) - 1) << (b & 31)
i32 i64: a << K >> K ; («i8,i16,i32»)a
i32 u32 u16 u64 (a=«u8,i8,u16,i16,u32,i32,u64»): a
u32: (a & 0xffff00ff) | (u8)(b + c) << 8 ; (a & 0xffff) | (b «+,*» c) << 16
i32 -> u8: min(max(a, 0), 255)
u16x2 (a=u32 b=u32): pack_saturated(a, b)
i16x2 (a=i32 b=i32): pack_saturated(a, b)
i16x2 -> u16: (u8)min(max(a.x, (i16)0), (i16)255) | (u8)min(max(a.y, (i16)0), (i16)255) << 8
u16x2 (a=u16 b=u16): (T){a, b}
u16x2 f32x2: (T){a.«x,y», b.«x,y»}

u32: permute(a, b, c & 0x0f0f0f0f) ; align_byte(a, b, c & 3) ; lerp(a, b, c) ; «sad_u8,sad_hi_u8,sad_u16,msad_u8»(a, b, c)
u32: «udot2,sdot2,udot4,sdot4,udot8,sdot8,sudot4,sudot8»(a, b, c) ; «ubfe,sbfe»(a, b & 15, c & 15)

float fvec: a + b ; a - b ; a * b ; a * b + c ; fma(a, b, c) ; fma(a, N, b) ; fma(a, b, N) ; a * N ; N - a ; -a
float fvec: «min,max,minimum,maximum»(a, b) ; «min,max»(«min,max»(a, b), c)
f16 f32 f16x2: «minimum,maximum»(«minimum,maximum»(a, b), c)
float fvec: min(max(«a,a + b,a * b», (T)0), (T)1) + hide((T)0)
f16 f32: min(max(a, (T)-2), (T)4) ; (a «<,>» b ? a : b) + hide((T)0)
float: hide(a) / b ; __builtin_elementwise_«sqrt,floor,ceil,trunc,rint,round»(a) ; -abs(a)
float: __builtin_elementwise_copysign(a, number(b)) ; fract(abs(finite(a)))
float (b=«i8,i16,i32»): ldexp(a, b)
float: frexp(a, &(int){0})
float -> i32: ({ int exponent; frexp(finite(a), &exponent); exponent; }) ; __builtin_isfpclass(a, CLASS)
float -> u8: __builtin_«isnan,isinf,isfinite,isnormal»(a)
float: «,!»(a «<,<=,==,>,>=» b) ? c : d ; «,!»__builtin_is«lessgreater,unordered»(a, b) ? c : d
float -> u8: «,!»(a «<,<=,==,>,>=» b) ; «,!»__builtin_is«lessgreater,unordered»(a, b)
float (a=«u8,i8,u16,i16,u32,i32,u64,i64,f16,f32,f64»): a
f32 (a=u32): (u8)(a >> «8,16,24»)
u8 u16 u32 u64 (a=«f16,f32,f64»): a > -1 && a < 0x1pBITS ? (T)a : 1
i8 i16 i32 i64 (a=«f16,f32,f64»): abs(a) < 0x1pBITS / 2 ? (T)a : 1
f32 (a=f16 b=«f16,f32» c=«f16,f32»): fma((f32)a, (f32)b, (f32)c)
f16: fma(hide((f32)a), (f32)b, hide(-0.0f))
f16x2 (a=f16 b=f16 c=f16): (T){a, fma((f32)b, hide((f32)c), hide(-0.0f))}
f16x2 (a=«f16,f32» b=«f16,f32»): (T){a, b}
f16x2 (a=f32 b=f32): pack_toward_zero(a, b)
f32x2 (a=f16x2): __builtin_convertvector(a, T)
f32 -> u16: __builtin_bit_cast(u16, (_Float16)number(a)) ; to_bf16(number(a))
f32 (a=u16): __builtin_bit_cast(_Float16, (u16)(a & 0xfbff))
"""

PRELUDE = r"""
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef _Float16 f16; typedef float f32; typedef double f64;
#define VECTOR(T, n) typedef T T##x##n __attribute__((ext_vector_type(n)));
VECTOR(u8, 4) VECTOR(i8, 4) VECTOR(u16, 2) VECTOR(i16, 2) VECTOR(f16, 2) VECTOR(f32, 2)
#define FN static inline __attribute__((always_inline, overloadable))
#define EACH(count, term) ({ u32 sum = 0; for (int i = 0; i < count; i++) sum += (term); sum; })
#define U(x, bits) ((x) >> i * bits & ((1u << bits) - 1))
#define S(x, bits) ((i32)((x) << (32 - bits - i * bits)) >> (32 - bits))
#define DISTANCE(x, y) ((x) > (y) ? (x) - (y) : (y) - (x))

#ifdef __AMDGCN__
#define GLOBAL __attribute__((address_space(1)))
#define ON_GPU(gpu, host) gpu
#define KERNEL(name) __attribute__((amdgpu_kernel, visibility("protected"))) \
  void name(const GLOBAL Row *restrict rows, GLOBAL Slot *restrict slots)
#define group __builtin_amdgcn_workgroup_id_x()
#define item __builtin_amdgcn_workitem_id_x()
FN u32 pin(u32 x, int uniform) { __asm__("" : "+v"(x)); return uniform ? __builtin_amdgcn_readfirstlane(x) : x; }
/* The same value, about which the compiler knows nothing. */
#define hide(x) ({ auto value = (x); u32 words[2] = {0}; __builtin_memcpy(words, &value, sizeof value); \
  words[0] = pin(words[0], UNIFORM); if (sizeof value > 4) words[1] = pin(words[1], UNIFORM); \
  __builtin_memcpy(&value, words, sizeof value); value; })
#else
#define GLOBAL
#define ON_GPU(gpu, host) host
#define KERNEL(name) static void name(const Row *rows, Slot *slots, u32 group, u32 item)
#define hide(x) (x)
#endif

#define abs __builtin_elementwise_abs
#define INTEGER(T) \
  FN T min(T a, T b) { return __builtin_elementwise_min(a, b); } \
  FN T max(T a, T b) { return __builtin_elementwise_max(a, b); } \
  FN T add_sat(T a, T b) { return __builtin_elementwise_add_sat(a, b); } \
  FN T sub_sat(T a, T b) { return __builtin_elementwise_sub_sat(a, b); }
INTEGER(u8) INTEGER(u16) INTEGER(u32) INTEGER(u64) INTEGER(i8) INTEGER(i16) INTEGER(i32) INTEGER(i64)
INTEGER(u8x4) INTEGER(i8x4) INTEGER(u16x2) INTEGER(i16x2)
#define divisor(b) ((T)((b) == 0 || (b) == (T)-1 ? 3 : (b)))
#define quotient(a, b) (hide(a) / divisor(b))
#define remainder(a, b) (hide(a) % divisor(b))
#define rotate_left(a, b) __builtin_elementwise_fshl((T)(a), (T)(a), (T)(b))
#define rotate_right(a, b) __builtin_elementwise_fshr((T)(a), (T)(a), (T)(b))
FN u32 mul_high(u32 a, u32 b) { return (u64)a * b >> 32; }
FN i32 mul_high(i32 a, i32 b) { return (i64)a * b >> 32; }
FN u64 mul_high(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
FN i64 mul_high(i64 a, i64 b) { return (__int128)a * b >> 64; }

/* -0 is less than +0. min and max pass over a NaN; minimum and maximum return it. */
#define FLOAT(T, suffix, WIDE) \
  FN T min(T a, T b) { return ON_GPU(__builtin_elementwise_minimumnum(a, b), \
                                     b != b || a < b || (a == b && __builtin_signbit((f64)a)) ? a : b); } \
  FN T max(T a, T b) { return ON_GPU(__builtin_elementwise_maximumnum(a, b), -min((T)-a, (T)-b)); } \
  FN T minimum(T a, T b) { return ON_GPU(__builtin_elementwise_minimum(a, b), a != a ? a : b != b ? b : min(a, b)); } \
  FN T maximum(T a, T b) { return ON_GPU(__builtin_elementwise_maximum(a, b), a != a ? a : b != b ? b : max(a, b)); } \
  FN T fma(T a, T b, T c) { return __builtin_elementwise_fma(ON_GPU(, (WIDE))a, ON_GPU(, (WIDE))b, ON_GPU(, (WIDE))c); } \
  FN T ldexp(T a, int n) { return ON_GPU(__builtin_ldexp##suffix, __builtin_ldexp)(a, n); } \
  FN T frexp(T a, int *n) { return ON_GPU(__builtin_frexp##suffix, __builtin_frexp)(a, n); } \
  FN T number(T a) { return a != a ? (T)-3 : a; } \
  FN T finite(T a) { return __builtin_isfinite(a) ? a : (T)5; }
FLOAT(f16, f16, f64) FLOAT(f32, f, f32) FLOAT(f64, , f64)
#define PAIR(T, name, builtin) \
  FN T name(T a, T b) { return ON_GPU(__builtin_elementwise_##builtin(a, b), ((T){name(a.x, b.x), name(a.y, b.y)})); }
#define PAIRS(T) PAIR(T, min, minimumnum) PAIR(T, max, maximumnum) PAIR(T, minimum, minimum) PAIR(T, maximum, maximum) \
  FN T fma(T a, T b, T c) { return ON_GPU(__builtin_elementwise_fma(a, b, c), ((T){fma(a.x, b.x, c.x), fma(a.y, b.y, c.y)})); }
PAIRS(f16x2) PAIRS(f32x2)
FN u16 to_bf16(f32 a) {
#if defined(__AMDGCN__) && !defined(__GFX7__) /* there LLVM truncates */
  return __builtin_bit_cast(u16, (__bf16)a);
#else
  u32 bits = __builtin_bit_cast(u32, a);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}
FN f16 toward_zero(f32 a) {
  f16 near = a;
  return abs((f32)near) > abs(a) ? __builtin_bit_cast(f16, (u16)(__builtin_bit_cast(u16, near) - 1)) : near;
}
FN f16x2 pack_toward_zero(f32 a, f32 b) {
  return ON_GPU(__builtin_bit_cast(f16x2, __builtin_amdgcn_cvt_pkrtz(a, b)), ((f16x2){toward_zero(a), toward_zero(b)}));
}
FN u32 select_byte(u64 bytes, u32 which) {
  return which < 8 ? (u8)(bytes >> 8 * which) : which < 12 ? (bytes >> (16 * (which - 8) + 15) & 1) * 255 : which > 12 ? 255 : 0;
}
"""

# Instructions that C has no words for: name, parameters, the AMDGPU builtin, its arguments, and the same in plain C,
# which serves the host and the targets that lack the builtin.
WORDS = "u32 a, u32 b, u32 c"
HALVES = "__builtin_bit_cast({0}, a), __builtin_bit_cast({0}, b), c, 0"
BUILTINS = (
    ("u32 permute", WORDS, "perm", "a, b, c", "EACH(4, select_byte((u64)a << 32 | b, U(c, 8)) << 8 * i)"),
    ("u32 align_byte", WORDS, "alignbyte", "a, b, c", "((u64)a << 32 | b) >> 8 * c"),
    ("u32 lerp", WORDS, "lerp", "a, b, c", "EACH(4, (U(a, 8) + U(b, 8) + (U(c, 8) & 1)) >> 1 << 8 * i)"),
    ("u32 sad_u8", WORDS, "sad_u8", "a, b, c", "c + EACH(4, DISTANCE(U(a, 8), U(b, 8)))"),
    ("u32 sad_hi_u8", WORDS, "sad_hi_u8", "a, b, c", "c + (EACH(4, DISTANCE(U(a, 8), U(b, 8))) << 16)"),
    ("u32 sad_u16", WORDS, "sad_u16", "a, b, c", "c + EACH(2, DISTANCE(U(a, 16), U(b, 16)))"),
    ("u32 msad_u8", WORDS, "msad_u8", "a, b, c", "c + EACH(4, U(b, 8) ? DISTANCE(U(a, 8), U(b, 8)) : 0)"),
    ("u32 udot2", WORDS, "udot2", HALVES.format("u16x2"), "c + EACH(2, U(a, 16) * U(b, 16))"),
    ("u32 sdot2", WORDS, "sdot2", HALVES.format("i16x2"), "c + EACH(2, S(a, 16) * S(b, 16))"),
    ("u32 udot4", WORDS, "udot4", "a, b, c, 0", "c + EACH(4, U(a, 8) * U(b, 8))"),
    ("u32 sdot4", WORDS, "sdot4", "a, b, c, 0", "c + EACH(4, S(a, 8) * S(b, 8))"),
    ("u32 udot8", WORDS, "udot8", "a, b, c, 0", "c + EACH(8, U(a, 4) * U(b, 4))"),
    ("u32 sdot8", WORDS, "sdot8", "a, b, c, 0", "c + EACH(8, S(a, 4) * S(b, 4))"),
    ("u32 sudot4", WORDS, "sudot4", "1, a, 0, b, c, 0", "c + EACH(4, S(a, 8) * U(b, 8))"),
    ("u32 sudot8", WORDS, "sudot8", "0, a, 1, b, c, 0", "c + EACH(8, U(a, 4) * S(b, 4))"),
    ("u32 ubfe", WORDS, "ubfe", "a, b, c", "a >> b & ((1u << c) - 1)"),
    ("u32 sbfe", WORDS, "sbfe", "a, b, c", "c ? (i32)(a << (32 - b - c)) >> (32 - c) : 0"),
    ("u16x2 pack_saturated", "u32 a, u32 b", "cvt_pk_u16", "a, b", "(u16x2){min(a, 65535u), min(b, 65535u)}"),
    (
        "i16x2 pack_saturated",
        "i32 a, i32 b",
        "cvt_pk_i16",
        "a, b",
        "(i16x2){min(max(a, -32768), 32767), min(max(b, -32768), 32767)}",
    ),
    ("f16 fract", "f16 a", "fracth", "a", "a - __builtin_elementwise_floor(a)"),
    ("f32 fract", "f32 a", "fractf", "a", "a - __builtin_elementwise_floor(a)"),
    ("f64 fract", "f64 a", "fract", "a", "a - __builtin_elementwise_floor(a)"),
)

C_FLAGS = (
    "-std=gnu23",
    "-w",
    "-fwrapv",
    "-fno-math-errno",
    "-ffp-contract=off",
    "-fdenormal-fp-math=ieee",
    "-Xclang",
    "-ffloat16-excess-precision=none",
)
GPU_FLAGS = (
    "--target=amdgcn-amd-amdhsa",
    "-nogpulib",
    "-O2",
    "-fno-jump-tables",
    "-fno-crash-diagnostics",
    "-mllvm",
    "-disable-promote-alloca-to-lds",
    "-Xclang",
    "-fdenormal-fp-math-f32=ieee",
)
HOST_FLAGS = ("-O0", "-fsanitize=undefined,float-cast-overflow", "-fsanitize-trap=all")


def width(type_: str) -> int:
    """Bits in one element: 16 for f16x2."""
    return int(type_[1:].partition("x")[0])


def elements(type_: str) -> int:
    return int(type_.partition("x")[2] or 1)


def prelude() -> str:
    def member(view: str) -> str:
        return f"{view} {view}[{COLUMNS // elements(view)}];"

    row = " ".join(f"union {{ {' '.join(map(member, views.split()))} }};" for views in VIEWS.values())
    slot = " ".join(f"{view} {view};" for view in STORAGE)
    return (
        PRELUDE
        + "".join(
            f"FN {head}({parameters}) {{\n#if __has_builtin(__builtin_amdgcn_{builtin})\n"
            f"  return __builtin_amdgcn_{builtin}({arguments});\n#else\n  return {plain};\n#endif\n}}\n"
            for head, parameters, builtin, arguments, plain in BUILTINS
        )
        + f"typedef struct {{ {row} }} Row;\ntypedef union {{ {slot} }} Slot;\n\n"
    )


# Inputs. All values are bit patterns.


def integer_bits(rng: random.Random, bits: int) -> int:
    kind = rng.randrange(6)
    if kind == 0:
        value = rng.choice((0, 0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1))
    elif kind == 1:
        value = rng.choice((1, -1)) * (1 << rng.randrange(bits)) + rng.randint(-1, 1)
    elif kind == 2:
        value = rng.randint(-17, 66)
    elif kind == 3:
        value = rng.choice((1, -1)) * rng.getrandbits(rng.randint(1, bits))
    elif kind == 4:
        value = int.from_bytes(bytes(rng.choice((0, 0x7F, 0x80, 0xFF, rng.getrandbits(8))) for _ in range(8)), "little")
    else:
        value = rng.getrandbits(bits)
    return value % (1 << bits)


def float_bits(rng: random.Random, bits: int) -> int:
    size = MANTISSA[bits]
    top = (1 << bits - 1 - size) - 1
    bias = top // 2
    fraction = rng.choice(
        (
            0,
            1,
            (1 << size) - 1,
            rng.getrandbits(3) << size - 3,
            1 << rng.randrange(size),
            (rng.getrandbits(size) | 1) << rng.randrange(size) & (1 << size) - 1,  # ties
            rng.getrandbits(size),
            rng.getrandbits(size),
            rng.getrandbits(size),
        )
    )
    kind = rng.randrange(10)
    if kind == 0:
        exponent, fraction = rng.choice(((0, 0), (0, 0), (top, 0), (top, fraction | 1 << size - 1)))
    elif kind == 1:
        exponent = rng.choice((0, 0, 1, 2, top - 2, top - 1))
    elif kind == 2:  # the limits of the other types
        power = rng.choice((7, 8, 10, 15, 16, 23, 24, 31, 32, 52, 63, 64, 128, -14, -24, -126, -149))
        exponent = min(max(bias + power - rng.randrange(2), 0), top - 1)
    elif kind < 5:
        exponent = rng.randrange(top)
    else:
        exponent = bias + rng.randint(-4, 7)
    return rng.getrandbits(1) << bits - 1 | exponent << size | fraction


def input_row(rng: random.Random) -> dict[str, bytes]:
    row = {}
    for storage in VIEWS:
        bits, values = width(storage), list[int]()
        for _ in range(COLUMNS):
            if values and rng.random() < 0.25:  # so that operands are sometimes equal, or opposite
                values.append(rng.choice(values) ^ rng.choice((0, 0, 1 << bits - 1)))
            else:
                values.append((float_bits if storage[0] == "f" else integer_bits)(rng, bits))
        row[storage] = b"".join(value.to_bytes(bits // 8, "little") for value in values)
    return row


def decode(type_: str, data: bytes) -> list[tuple[int, float | None]]:
    """The elements at the start of `data`: their bits and, for floats, their values."""
    size = width(type_) // 8
    parts = [data[at * size : (at + 1) * size] for at in range(elements(type_))]
    return [
        (int.from_bytes(part, "little"), struct.unpack(FLOAT_CODE[size * 8], part)[0] if type_[0] == "f" else None)
        for part in parts
    ]


def describe(type_: str, data: bytes) -> str:
    return ", ".join(hex(bits) + ("" if value is None else f" ({value!r})") for bits, value in decode(type_, data))


# Functions.


@dataclass(frozen=True)
class Rule:
    type: str
    result: str
    operands: tuple[tuple[str, str], ...]  # name and type
    expression: str

    def uses_f16(self) -> bool:
        return any("f16" in type_ for type_ in (self.type, *dict(self.operands).values()))


def alternatives(text: str) -> Iterator[str]:
    choice = re.search("«(.*?)»", text)
    if not choice:
        yield text
        return
    for option in choice[1].split(","):
        yield from alternatives(text[: choice.start()] + option + text[choice.end() :])


def parse_rules() -> list[Rule]:
    rules = []
    for line in filter(None, RULES.splitlines()):
        heads, _, body = line.partition(": ")
        for head in alternatives(heads):
            declared = dict(re.findall(r"(\w)=(\w+)", head))
            names, _, result = re.sub(r"\(.*\)", "", head).partition("->")
            types = " ".join(FAMILIES.get(name, name) for name in names.split()).split()
            for expression in (each.strip() for part in body.split(" ; ") for each in alternatives(part)):
                used = sorted(set(re.findall(r"\b[a-d]\b", expression)))
                rules += [
                    Rule(
                        type_,
                        result.strip() or type_,
                        tuple((name, declared.get(name, type_)) for name in used),
                        expression,
                    )
                    for type_ in types
                ]
    return rules


def deal(rng: random.Random, rules: list[Rule]) -> Iterator[Rule]:
    """Every rule once, then every rule again."""
    while True:
        yield from rng.sample(rules, len(rules))


@dataclass
class Function:
    name: str
    size: int  # work-items in a workgroup
    results: list[str]  # the type in each slot
    source: str
    uses_f16: bool


class Writer:
    """Writes one function. `lane` is the work-item's row of inputs and `all` the workgroup's."""

    def __init__(self, rng: random.Random, deck: Iterator[Rule], uniform_share: float) -> None:
        self.rng, self.deck, self.uniform_share = rng, deck, uniform_share
        self.results: list[str] = []
        self.taken: set[tuple[str, int]] = set()

    def constant(self, type_: str) -> str:
        rng, bits = self.rng, width(type_)
        if elements(type_) > 1:
            parts = [self.constant(type_.partition("x")[0]) for _ in range(elements(type_))]
            return f"(({type_}){{{', '.join(parts if rng.random() < 0.5 else parts[:1] * len(parts))}}})"
        if type_[0] == "f":
            value = rng.choice((0.5, 1.0, 2.0, 4.0, 0.15915494309189532, rng.randint(3, 999) / 8, rng.uniform(0.1, 99)))
            return f"({type_}){rng.choice((value, -value))!r}"
        return f"({type_}){integer_bits(rng, bits):#x}"

    def load(self, type_: str) -> str:
        """An input that the current statement has not read yet, if there is one."""
        count = elements(type_)
        columns = range(COLUMNS // count)
        free = [at for at in columns if not any((STORAGE[type_], at * count + i) in self.taken for i in range(count))]
        column = self.rng.choice(free or columns)
        self.taken |= {(STORAGE[type_], column * count + i) for i in range(count)}
        return f"{'all' if self.rng.random() < self.uniform_share else 'lane'}->{type_}[{column}]"

    def operand(self, type_: str) -> str:
        """Often in a form that LLVM folds into a modifier: neg, abs, op_sel or an SDWA selector."""
        rng, bits = self.rng, width(type_)
        earlier = [at for at, result in enumerate(self.results) if result == type_]
        if earlier and rng.random() < 0.15:
            return f"hide(r{rng.choice(earlier)})"
        if type_ in ("u16", "i16", "f16") and rng.random() < 0.3:
            value = f"hide({self.load(type_ + 'x2')}).{rng.choice('xyy')}"
        elif type_ in ("u32", "i32") and rng.random() < 0.15:
            part = rng.choice((8, 16))
            value = f"({type_[0]}{part})(hide({self.load('u32')}) >> {rng.randrange(0, bits, part)})"
        elif elements(type_) == 2 and rng.random() < 0.4:
            value = f"hide({self.load(type_)}).{rng.choice(('yx', 'xx', 'yy'))}"
        else:
            value = self.load(type_)
        if type_[0] == "f" and rng.random() < 0.25:
            return rng.choice(("-{}", "abs({})", "-abs({})")).format(value)
        return value

    def store(self, type_: str, declarations: str, expression: str) -> list[str]:
        at = len(self.results)
        self.results.append(type_)
        self.taken.clear()
        return [f"{{ {declarations} out[{at}].{type_} = r{at} = {expression}; }}"]

    def statement(self, looping: bool = False) -> list[str]:
        rng, rule = self.rng, next(self.deck)
        values = {name: self.operand(type_) for name, type_ in rule.operands}
        if len(values) > 1 and rng.random() < 0.12:
            name, type_ = rng.choice(rule.operands)
            values[name] = self.constant(type_)
        if looping and rule.operands and rule.operands[0][1] == rule.result:
            values["a"] = f"turn ? hide(r{len(self.results)}) : {values['a']}"
        bits = width(rule.type)
        shifts = [7 if (rule.type, count) == ("i16x2", 8) else count for count in range(1, bits)]
        words = {
            "K": lambda: str(rng.choice(shifts)),
            "N": lambda: self.constant(rule.type),
            "CLASS": lambda: hex(rng.getrandbits(8) << 2 | rng.choice((0, 3))),
        }
        expression = re.sub(r"\b(K|N|CLASS)\b", lambda word: words[word[0]](), rule.expression)
        expression = expression.replace("BITS", str(bits))
        declarations = "".join(f" {type_} {name} = {values[name]};" for name, type_ in rule.operands)
        return self.store(rule.result, f"typedef {rule.type} T;{declarations}", expression)

    def array(self) -> list[str]:
        """Small arrays end up in indexed registers, large ones in scratch memory."""
        type_ = self.rng.choice(("u8", "i8", "u16", "i16", "u32", "u32", "u32", "u64"))
        length = self.rng.choice((4, 8, 16, 16, 24, 70, 150))
        first, step, put, where, index = (self.load(each) for each in (type_, type_, type_, "u8", "u8"))
        if self.rng.random() < 0.4:
            where, index = where.replace("lane", "all"), index.replace("lane", "all")
        return self.store(
            type_,
            f"{type_} t[{length}], a = {first}, b = {step}; "
            f"for (int i = 0; i < {length}; i++) t[i] = a = hide(({type_})(a + b)); "
            f"t[{where} % {length}] = {put};",
            f"t[{index} % {length}]",
        )

    def condition(self) -> str:
        type_ = self.rng.choice(("u16", "i32", "u32", "i64", "f32", "f64"))
        text = f"hide({self.load(type_)}) {self.rng.choice(('<', '<=', '==', '!=', '>', '>='))} {self.load(type_)}"
        self.taken.clear()
        return text

    def block(self, count: int, branching: float, looping: bool = False) -> list[str]:
        """`count` statements. A statement in a branch is tried on fewer inputs, so most stay outside."""
        rng, lines, end = self.rng, list[str](), len(self.results) + count

        def inner(loop: bool = looping) -> list[str]:
            return ["  " + line for line in self.block(rng.randint(1, 2), branching / 2, loop)]

        while len(self.results) < end:
            kind = rng.choice(("if", "else", "loop", "switch", "array", "array")) if rng.random() < branching else ""
            if kind == "if":
                lines += [f"if ({self.condition()} {rng.choice(('&&', '||'))} {self.condition()}) {{", *inner(), "}"]
            elif kind == "else":
                lines += [f"if ({self.condition()}) {{", *inner(), "} else {", *inner(), "}"]
            elif kind == "loop":
                lines += [
                    f"for (u32 turn = 0, turns = {self.load('u8')} % 7; turn < turns; turn++) {{",
                    *inner(True),
                    f"  if (({self.load('u32')} >> turn & 3) == 1) {rng.choice(('break', 'continue', 'return'))};",
                    *inner(True),
                    "}",
                ]
            elif kind == "switch":
                lines += [
                    f"switch ({self.load('u8')} & 3) {{",
                    "case 0:",
                    *inner(),
                    "case 1:",
                    *inner(),
                    "  break;",
                    "case 3:",
                    *inner(),
                    "}",
                ]
            else:
                lines += self.array() if kind else self.statement(looping)
        return lines


def functions(seed: int, count: int) -> Iterator[Function]:
    """The first functions are the same whatever the count."""
    rng, rules = random.Random(seed), parse_rules()
    f16_share = sum(rule.uses_f16() for rule in rules) / len(rules)
    decks = {
        (uniform, f16): deal(rng, [rule for rule in rules if rule.uses_f16() == f16])
        for uniform in (False, True)
        for f16 in (False, True)
    }
    for index in range(count):
        name, uniform, f16 = f"f{index:03}", index % 3 == 2, rng.random() < f16_share
        size, uniform_share = (3, 1.0) if uniform else rng.choice(((64, 0.0), (96, 0.0), (192, 0.1), (48, 0.3)))
        writer = Writer(rng, decks[uniform, f16], uniform_share)
        body = writer.block(STATEMENTS, rng.choice((0, 0, 0.3)))
        lines = [
            f"enum {{ UNIFORM = {int(uniform)} }};",
            f"const GLOBAL Row *all = rows + group, *lane = rows + group * {size} + item;",
            f"GLOBAL Slot *out = slots + (group * {size} + item) * {len(writer.results)};",
            " ".join(f"{type_} r{at} = 0;" for at, type_ in enumerate(writer.results)),
            *body,
        ]
        source = f"KERNEL({name}) {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
        yield Function(name, size, writer.results, source, f16)


# Building and comparing.
