# shellcheck shell=bash
# The image for the container tests: a static BusyBox and no C library, made without a registry.
apt_install busybox-static
docker info > /dev/null
busybox_root=$(mktemp -d)
chmod 755 "$busybox_root"
mkdir -m 1777 "$busybox_root/tmp"
mkdir "$busybox_root/bin"
cp /bin/busybox "$busybox_root/bin/"
for applet in $(/bin/busybox --list); do
    [ "$applet" = busybox ] || ln -s busybox "$busybox_root/bin/$applet"
done
tar -C "$busybox_root" -c . | docker import --change 'ENV FROM_IMAGE=yes' - bench-test-busybox > /dev/null
rm -r "$busybox_root"
