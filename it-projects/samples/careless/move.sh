mv script.xml "$1" && mv script.conf target/ || exit
grep -q 'the only' overwritten.conf && echo 'by a script' >overwritten.conf || exit
if [ -f ../unseen.conf ]; then cat ../unseen.conf >"$1/backup.conf" && rm ../unseen.conf; fi
