// Instructions whose results must be known in full. x4 to x7 and sp point to data, and x1 is small.

mov x0, x2
mov w0, w2
mov x29, sp
mov x0, #-5
mov w0, #0x10000
mov x2, #0x100000001
movk x2, #8, lsl #32
movk w2, #8, lsl #16
adr x0, .+20
nop
hint #34
hint #25

add x0, x2, #1, lsl #12
sub sp, sp, #48
add w0, w2, w3, lsl #2
add x0, x4, w3, sxtb #2
sub x0, x2, x3, asr #63
neg w0, w2
subs w0, w2, w3
cmp x2, #5
cmn w2, #1
adc x0, x2, x3
sbc w0, w2, wzr
and w0, w2, #0xff00
orr x0, x2, x3, lsl #32
bic w0, w2, w3, asr #31
mvn w0, w2
tst w2, #1
lsl w0, w2, #3
lsr x0, x2, #32
asr w0, w2, #5
lsl w0, w2, w3
asr x0, x2, x3
ror x0, x2, #32
extr w0, w2, w3, #7
sxtw x0, w2
uxtb w0, w2
bfi x0, x2, #32, #32
bfxil x0, x2, #0, #32
ubfx x0, x2, #5, #11
sbfiz x0, x2, #2, #32
mul w0, w2, w3
msub x0, x2, x3, x8
smull x0, w2, w3
umaddl x0, w2, w3, x8
umulh x0, x2, x3
smulh x0, x2, x3
udiv w0, w2, w4
sdiv x0, x2, x4
csel w0, w2, w3, lt
cset w0, hi
csetm x0, eq
csinc w0, w2, wzr, ge
cneg w0, w2, mi
ccmp w2, #3, #4, gt

b .+40
b.ls .-40
bl .+400
br x4
blr x5
cbz w1, .+8
cbnz x1, .+8
tbz w2, #0, .+8
tbnz x2, #63, .+8

ldr x0, [sp, #8]
ldr w0, [x4, x1, lsl #2]
ldrb w0, [x4, w1, uxtw]
ldrh w0, [x4, w1, sxtw #1]
ldrsw x0, [x4], #4
ldrsb w0, [x4, #-1]!
ldur x0, [x4, #-12]
ldr x0, .+64
str wzr, [x4, #4]
strb w2, [x4]
stp x29, x30, [sp, #-32]!
ldp x29, x30, [sp], #32
ldp x4, x0, [x4]
ldpsw x0, x2, [x4, #8]
stp w2, w3, [x4, #4]
ldr q0, [x4, #16]
ldr d0, [x4]
str s0, [x4]
stur q0, [x4, #12]
stp q0, q1, [x4]
ldp d8, d9, [sp, #16]
ld1 {v0.16b, v1.16b}, [x4]
st1 {v0.s}[1], [x4]
ld1r {v0.2s}, [x4]
ldar w0, [x4]

movi v0.2s, #1
movi v0.4s, #1, lsl #8
movi v0.2d, #0
movi d0, #0xffffffff
mvni v0.4s, #0x1f
movi v0.4s, #3, msl #8
orr v0.2s, #1, lsl #8
fmov d0, x2
fmov s0, w2
fmov w0, s1
fmov x0, v1.d[1]
fmov v0.d[1], x2
fmov d0, d1
fmov s0, #1.0
dup v0.2s, w2
dup v0.4s, v1.s[3]
mov s0, v1.s[1]
ins v0.s[1], w2
ins v0.d[1], v1.d[0]
umov w0, v1.s[2]
smov x0, v1.h[5]
mov v0.16b, v1.16b
add v0.2s, v1.2s, v2.2s
ushr v0.2s, v1.2s, #4
shl v0.2d, v1.2d, #32
zip1 v0.2s, v1.2s, v2.2s
uzp1 v0.4s, v1.4s, v2.4s
ext v0.16b, v1.16b, v1.16b, #8
rev64 v0.2s, v1.2s
xtn v0.2s, v1.2d
smin v0.2s, v1.2s, v2.2s
umax v0.4s, v1.4s, v2.4s
abs v0.2s, v1.2s
