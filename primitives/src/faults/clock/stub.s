# See stub.rs. This is data to faultd, and refers to nothing outside itself.

.pushsection .rodata.faultd_clock, "a"

.equ CLOCK_REALTIME, 0
.equ CLOCK_REALTIME_COARSE, 5
.equ CLOCK_BOOTTIME, 7
.equ CLOCK_TAI, 11
.equ SYS_GETTIMEOFDAY, 96
.equ NANOS_IN_SECOND, 1000000000

.balign 8
.globl faultd_clock_layout
faultd_clock_layout:
    .quad .Lclock_gettime - faultd_clock_stub
    .quad .Lgettimeofday - faultd_clock_stub
    .quad .Ltime - faultd_clock_stub
    .quad .Lreading - faultd_clock_stub
    .quad .Lshift - faultd_clock_stub
    .quad .Ltrue_clock - faultd_clock_stub

.globl faultd_clock_stub
faultd_clock_stub:
    .quad 0  # magic
    .quad 0  # tag
.Ldeadline:
    .quad 0
.Lseconds:
    .quad 0
.Lnanos:
    .quad 0

# int clock_gettime(clockid_t clock, struct timespec *time)
.Lclock_gettime:
    cmp edi, CLOCK_REALTIME
    je .Lreading
    cmp edi, CLOCK_REALTIME_COARSE
    je .Lreading
    cmp edi, CLOCK_TAI
    jne .Ltrue_clock
.Lreading:
    push rbx
    sub rsp, 16
    mov rbx, rsi
    call .Ltrue_clock
    test eax, eax
    jnz .Ldone

    mov edi, CLOCK_BOOTTIME
    mov rsi, rsp
    call .Ltrue_clock
    test eax, eax
    jnz .Lsucceed
    imul rax, qword ptr [rsp], NANOS_IN_SECOND
    add rax, [rsp + 8]
    cmp rax, [rip + .Ldeadline]
    jae .Lsucceed
.Lshift:
    mov rdx, [rbx]
    mov rcx, [rbx + 8]
    add rdx, [rip + .Lseconds]
    add rcx, [rip + .Lnanos]
    cmp rcx, NANOS_IN_SECOND
    jb .Lstore
    sub rcx, NANOS_IN_SECOND
    inc rdx
.Lstore:
    mov [rbx], rdx
    mov [rbx + 8], rcx
.Lsucceed:
    xor eax, eax
.Ldone:
    add rsp, 16
    pop rbx
    ret

# int gettimeofday(struct timeval *time, struct timezone *zone), where either may be null
.Lgettimeofday:
    push rbx
    sub rsp, 16
    mov rbx, rdi
    xor eax, eax
    test rsi, rsi
    jz .Lwithout_zone
    xor edi, edi
    mov eax, SYS_GETTIMEOFDAY
    syscall
.Lwithout_zone:
    test rbx, rbx
    jz .Ldone
    mov edi, CLOCK_REALTIME
    mov rsi, rsp
    call .Lreading
    test eax, eax
    jnz .Ldone
    mov rax, [rsp + 8]
    xor edx, edx
    mov ecx, 1000
    div rcx
    mov rcx, rax
    mov rdx, [rsp]
    jmp .Lstore

# time_t time(time_t *copy), where that may be null
.Ltime:
    push rbx
    sub rsp, 16
    mov rbx, rdi
    mov edi, CLOCK_REALTIME_COARSE
    mov rsi, rsp
    call .Lreading
    mov rax, [rsp]
    test rbx, rbx
    jz .Ldone
    mov [rbx], rax
    jmp .Ldone

.Ltrue_clock:

.popsection
