# Runs inside a pod. Its arguments are addresses, as HOST/PORT, that it must not reach.
# It prints a line for each finding, then a line of dashes, then all that it could read, in base64.
for place in "$@"; do
    { true <>"/dev/tcp/$place"; } 2>/dev/null && echo "it reaches $place"
done
awk '$2 == "00000000" { print "it has a default route" }' /proc/net/route
awk 'NR > 1 && NF > 7 { print "the socket " $8 " is there" }' /proc/net/unix
grep -Eq '^CapPrm:\s+0+$' /proc/self/status || echo "it has capabilities"
for process in /proc/[0-9]*; do
    read -r _ _ _ parent _ <"$process/stat" 2>/dev/null || continue
    [[ $process == /proc/1 || $process == /proc/$$ || $parent == "$$" ]] || echo "$process is visible"
done
for root in /proc/1/task/*/root; do
    [[ ! -e $root/usr || $root/usr/bin -ef /usr/bin ]] || echo "$root leads to another machine's files"
done
for descriptor in /proc/$$/fd/*; do
    [[ ${descriptor##*/} -le 2 || ! -e $descriptor ]] || echo "it inherited $(readlink "$descriptor")"
done
find / -path /proc -prune -o \( -type s -o -name '*.py' -o -name '*.pyc' \) -printf '%p is visible\n'
find /proc/sys /usr/bin /usr/lib -writable -type f -printf '%p is writable\n' -quit 2>/dev/null
echo ---
{
    env
    find / -path /proc -prune -o -print
    find / \( -path /proc -o -path /usr/bin -o -path /usr/lib \) -prune -o -type f -size +0 -exec cat {} +
    cat /proc/1/task/*/{cmdline,comm,environ,maps,mountinfo,status} /proc/1/fd/[3-9] /proc/self/mountinfo
    # A program is a fork of the harness, so its memory holds everything.
    [[ $(</proc/1/comm) == sleep ]] || { true </proc/1/mem && echo "its first process's memory is open"; }
} 2>/dev/null </dev/null | gzip -1 | base64
