# Instructions whose results must be known in full. rsi, rdi, rbp and rsp point to data, and rcx is small.
.intel_syntax noprefix

mov rax, rbx
mov eax, ebx
mov ax, bx
mov ah, bl
mov r9b, sil
movabs rdx, 0x1000000010
mov edx, -1
mov qword ptr [rsp+8], -2
mov byte ptr [rbp-1], 7
mov [rdi+rcx*4+4], eax
mov r8, [rsi+rcx*8]
mov eax, [rip+32]
movzx eax, bh
movzx r8d, word ptr [rsi]
movsx rax, bl
movsx eax, word ptr [rsi]
movsxd rax, dword ptr [rsi+rcx*4]
lea eax, [rdx+rbx*2-1]
lea rax, [rip+100]
xchg rax, rdx
xchg [rdi], ebx
cdqe
cdq
cqo

push rbx
push rsp
push 1
push qword ptr [rsp+8]
pop r12
pop qword ptr [rsp+8]
leave
stosd
movsq
endbr64
nop dword ptr [rax+rax]

add eax, ebx
sub rsp, 24
and rsp, -32
or rdx, rax
xor eax, eax
or eax, -1
and dword ptr [rdi], 0
sbb eax, eax
sbb eax, -1
adc edx, 0
inc dword ptr [rdi]
dec ebx
neg eax
not rax
cmp eax, 5
test al, 1
imul eax, ebx
imul rax, [rsi], 48
mul rbx
imul rbx
mul ebx
shl rdx, 32
shr eax, cl
sar eax, 31
rol rax, 32
bts rdx, 32
btr eax, ecx
shlx eax, ebx, edx
sarx rax, rbx, rdx
rorx eax, ebx, 5
andn eax, ebx, edx
mulx rax, rbx, r8
cmovg eax, ebx
cmovbe rax, [rsi]
setne al
setl byte ptr [rdi]

je .+40
jb .-40
jmp .+1000
jmp rsi
jmp [rsi+rcx*8]
call .+100
call [rdi]
ret

movups xmm0, [rsi]
movdqa xmm1, xmm9
movdqu [rdi], xmm2
movd xmm0, eax
movq xmm0, rax
movq rax, xmm3
movd [rdi], xmm3
movq xmm0, [rsi]
movq [rdi], xmm0
movss xmm0, [rsi]
movss xmm0, xmm1
movsd [rdi], xmm1
movhps xmm0, [rsi]
movhps [rdi], xmm0
movlps [rdi], xmm0
movhlps xmm0, xmm1
movlhps xmm0, xmm0
pxor xmm0, xmm0
pcmpeqd xmm1, xmm1
punpckldq xmm0, xmm1
punpckhqdq xmm0, xmm1
unpcklps xmm0, xmm0
pinsrd xmm0, eax, 1
pinsrw xmm0, [rsi], 5
pextrd eax, xmm0, 3
pextrq [rdi], xmm0, 1
insertps xmm0, xmm1, 0x9c
pshufd xmm0, xmm1, 0xe5
shufps xmm0, xmm1, 0x88
shufpd xmm0, xmm1, 1
movddup xmm0, [rsi]
pblendw xmm0, xmm1, 0x0c
paddd xmm0, xmm1
psrld xmm0, 5
psrldq xmm0, 4
pmovzxbd xmm0, [rsi]
vzeroupper

vmovups ymm0, [rsi+64]
vmovups [rdi-32], ymm9
vmovaps xmm0, xmm1
vmovd xmm0, [rsi+4]
vmovq xmm0, rax
vmovq [rdi+8], xmm0
vmovss xmm0, [rsi+8]
vmovhps xmm0, xmm1, [rsi+16]
vxorps xmm0, xmm1, xmm1
vpinsrd xmm0, xmm1, [rsi+12], 1
vpinsrq xmm0, xmm1, rax, 1
vpextrd [rdi+4], xmm0, 2
vpunpcklqdq xmm0, xmm1, [rsi+16]
vpshufd ymm0, [rsi+32], 0x1b
vpbroadcastd ymm0, [rsi+4]
vpbroadcastq xmm0, xmm1
vbroadcastss xmm0, [rsi-4]
vmovddup xmm0, [rsi+8]
vpermq ymm0, ymm1, 0x4e
vpaddd ymm0, ymm1, [rsi+32]
vpmulld xmm0, xmm1, xmm2
vpsrad xmm0, xmm1, 3
vpmovsxwd xmm0, [rsi+8]
vinserti128 ymm0, ymm1, xmm2, 1
vextracti128 [rdi], ymm0, 1
vpblendd xmm0, xmm1, xmm2, 2
vpminsd xmm0, xmm1, [rsi+16]
vpmaxud ymm0, ymm1, ymm2
vpabsd xmm0, xmm1
