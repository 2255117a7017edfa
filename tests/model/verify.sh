#!/bin/sh
# Searches all of a Spin model's states. It leaves the verifier, and the trail of any failure, in
# the current folder. Usage: verify.sh MODEL
set -eu
cp "$1" model.pml
spin -a model.pml
"${CC:-cc}" -O1 -w -DSAFETY -DNOFAIR -DMEMLIM=2000 -o pan pan.c
./pan -n -w22 | tee pan.log
# The verifier exits 0 whatever it finds, and also if it runs out of depth or memory.
grep -q 'errors: 0$' pan.log && ! grep -qE 'not completed|too small|reached -DMEMLIM' pan.log
