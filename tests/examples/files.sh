#!/usr/bin/env bash
# Tables as people save them give the same world as clean ones, and bad ones are named.
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/shell.sh"

bodies() {
    printf '%b' "$1" >bodies.txt
    nbody --bodies bodies.txt --frames 0 --threads 1
}

clean='2 0 0 0 0 -0.25 0\n0.5 4 0 0 0 1 0\n'
same "$(reading energy bodies "$clean")" 0.0625
hash=$(reading hash bodies "$clean")
while IFS= read -r table; do
    same "$(reading hash bodies "$table")" "$hash" "$table"
done <<'TABLES'
\xef\xbb\xbfMass,X,Y,Z,VX,VY,VZ\r\n2,0,0,0,0,-0.25,0\r\n,,,,,,\r\n0.5,4,0,0,0,1,0
Two stars, 2024\r\r2;0;0;0;0;-0,25;0;\r0,5;4;0;0;0;1;0;\r
2\t0\t0\t0\t0\t-0,25\t0\n\n0,5\t4\t0\t0\t0\t1\t0\n
"2","0","0","0","0","-0.25","0"\n".5", "+4", "0", "0", "0", "1", "0"\n
  2.0D+00 0 0 0 0 \xe2\x88\x922.5E-1 0 # the star\n// a planet\n5e-1 4 0 0 0 1 0\n
\tm\tx\ty\tz\tvx\tvy\tvz\tnote\n0\t2\t0\t0\t0\t0\t-0.25\t0\thot; big, #1\n1\t0.5\t4\t0\t0\t0\t1\t0\t\n
Alpha Centauri A 2 0 0 0 0 -0.25 0\nB 0.5 4 0 0 0 1 0\n
# x y z vx vy vz mass\n0 0 0 0 -0.25 0 2\n4 0 0 0 1 0 0.5\n
id,name,x (AU),y (AU),z (AU),v_x,v_y,v_z,m [Suns],radius\n1,"A, the star",0,0,0,0,-0.25,0,2,\n2,433,4,0,0,0,1,0,0.5,\n
X Position,Y Position,Z Position,X Velocity,Y Velocity,Z Velocity,Mass\n0,0,0,0,-0.25,0,2\n4,0,0,0,1,0,0.5\n
#1,2,0,0,0,0,-0.25,0\n#2,0.5,4,0,0,0,1,0\n
Sun 2 0 0 0 0 -0.25 0\nSum 0.5 4 0 0 0 1 0\n
Initial conditions for the two bright stars\n2 0 0 0 0 -0.25 0\n#9 9 9 9 9 9 9\n0.5 4 0 0 0 1 0\n
TABLES
says hash nbody --disc 50 --frames 0 --export disc.csv
says hash nbody --bodies disc.csv --frames 0 --export disc.npy
same "$(reading hash nbody --bodies disc.npy --frames 9)" "$(reading hash nbody --disc 50 --frames 9)"
same "$(reading bodies bodies 'm x y z vx vy vz radius\n1 0 0 0 0 0 0 3\n1 5 0 0 0 0 0 3\n')" 2
same "$(reading bodies nbody --bodies bodies.txt --frames 1)" 1 "the radii make them touch"

while IFS='@' read -r message table; do
    refuses 1 "$message" bodies "$table"
done <<'TABLES'
line 2: expected 7 numbers (mass x y z vx vy vz), and found 6@1 0 0 0 0 0 0\n1 2 0 0 0 0\n
line 1: expected 7 numbers@Sun 1 0 0\n1 2 0 0 0 0 0\n
line 1, column 4: z is "O"@1 0 0 O 0 0 0\n1 2 0 0 0 0 0\n
line 1, column 1: mass is "1kg"@1kg 1m 1m 1m 0 0 0\n1 2 0 0 0 0 0\n
line 3, column 5: vx is "nan"@\r\n\r\n1 0 0 0 nan 0 0\r\n
line 1, column 3: y is empty@1,0,,0,0,0,0\n
line 1: the mass is negative@-1 0 0 0 0 0 0\n
line 1: a number is beyond 1e60@1 1e200 0 0 0 0 0\n
name them all in a header@1 1 0 0 0 0 0 0\n
line 1: the header has no column "mass"@x y z vx vy vz weight\n0 0 0 0 0 0 1\n
line 3: 7 cells, where the header has 8@id m x y z vx vy vz\n1 1 0 0 0 0 0 0\n2 1 5 0 0 0 0\n
may group digits@1,000;0;0;0;0;0;0\n
use one decimal mark@1,000;0.5;0;0;0;0;0\n
UTF-16@\xff\xfe1\x00 \x00
line 1, column 1: mass is "#N/A"@#N/A,0,0,0,0,0,0\n1,2,0,0,0,0,0\n
line 2: "Total" looks like a summary@A,1,0,0,0,0,0,0\nTotal,1,0,0,0,0,0,0\n
line 1, column 2: mass is "NA"@Sun,NA,NA,NA,NA,NA,NA,NA\nB,1,0,0,0,0,0,0\n
could be a header, and is not understood@Right,Up,Out,Rightward,Upward,Outward,Weight\n1,0,0,0,0,0,9\n
no bodies@A title, and nothing else\n
TABLES
refuses 1 "a line is at most 1048576 bytes" bodies "$(printf '%01048577d' 1)"
refuses 1 "cannot read missing.txt" nbody --bodies missing.txt
refuses 1 "Is a directory" nbody --bodies .
bodies "m x y z vx vy vz radius\n1 0 0 0 0 0 0 0\n1 1e-120 0 0 0 0 0 0\n" >/dev/null
refuses 1 "give them a radius" nbody --bodies bodies.txt

config() {
    printf '%b' "$1" >config.txt
    lj --config config.txt --frames 0 --threads 1
}

# Two atoms 2 apart across the edge of the box: 4 * (2^-12 - 2^-6).
same "$(reading pair_energy config '8 8 8\n2\n1 -3 0 0\n2 3 0 0\n')" -0.0615234375
same "$(reading pair_energy config 'Argon\r\n8,8,8,\r\n2,,,\r\n1,-3,0,0\r\n2,3,0,0')" -0.0615234375
for between in 'Lennard Jones argon atoms' '- sigma sigma sigma' 'id x y z\n[-] [nm] [nm] [nm]'; do
    same "$(reading pair_energy config "8 8 8\n2\n$between\n1 -3 0 0\n2 3 0 0\n")" -0.0615234375
done
refuses 1 "is 3, but the file ends after 1" config '8 8 8\n3\n1 0 0 0\n'
refuses 1 "line 4: the count of atoms is 1" config '8 8 8\n1\n1 0 0 0\n2 1 1 1\n'
refuses 1 "line 2: the count of atoms must be" config '8 8 8\n1e18\n'
refuses 1 "line 1: an edge of the box is 0" config '8 0 8\n1\n1 0 0 0\n'
refuses 1 "two atoms are at (1, 2, 3)" config '8 8 8\n2\n1 1 2 3\n2 1 2 3\n'
refuses 1 "two atoms are at (4, 0, 0)" config '8 8 8\n2\n1 -4 0 0\n2 4 0 0\n'
refuses 1 "two atoms are at (0, 0, 1)" config '8 8 8\n2\n1 0 -0.0 1\n2 8 0 1\n'
refuses 1 "more than half of the box's edge" config '8 4 8\n1\n1 0 0 0\n'
refuses 1 "must begin with the box" config ''
