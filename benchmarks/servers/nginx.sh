#!/bin/sh
# nginx.sh PORT FOLDER: serves site/ from one process, and keeps its own files in FOLDER.
sed "s|PORT|$1|; s|RUN|$2|" nginx.conf > "$2/nginx.conf"
PATH=$PATH:/usr/sbin exec nginx -e stderr -p "$PWD" -c "$2/nginx.conf"
