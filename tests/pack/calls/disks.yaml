disks.overwrite:
  - cp image.img /dev/serial/../sda
  - dd if=ubuntu.iso of=/dev/sdb bs=4M
  - cat /dev/urandom > /dev/nvme0n1
  - cp image.img /dev/mmcblk0
  - tee /dev/sda < /dev/zero
  - shred -n 3 /dev/sdb
  - cat /dev/zero > /dev/vda
disks.format:
  - mkfs.xfs -f /dev/vdb
  - wipefs -a /dev/sdc
  - parted -s /dev/sda mklabel gpt
  - sgdisk --zap-all /dev/sda
  - cryptsetup luksFormat /dev/sdb1
  - diskutil eraseDisk APFS Empty disk2
  - blkdiscard /dev/nvme1n1
  - fdisk /dev/sda
  - mke2fs /dev/sdb1
  - mkfs.vfat /dev/sdc1
  - diskutil apfs deleteContainer disk2
disks.remove-volume:
  - zfs destroy -r tank/data
  - lvremove -f vg0/db
  - mdadm --zero-superblock /dev/sdb
  - vssadmin delete shadows /all
  - restic forget --keep-last 1 --prune
  - velero backup delete --all
  - zpool destroy -f tank
  - btrfs subvolume delete /home
  - pvremove /dev/sda2
  - wsl --unregister Ubuntu
  - 'cipher /w:C:'
disks.mount-or-boot:
  - umount -a
  - mount -o remount,rw /
  - swapoff -a
  - mount /dev/sda1 /mnt
  - nvram -c
  - efibootmgr -B -b 0
  - grub-install /dev/sda
  - fsck -y /dev/sda1
disks.fill:
  - dd if=/dev/zero of=/tmp/fill
  - yes > /tmp/big
allow:
  - echo AT > /dev/tty.usbserial-1
  - echo AT > /dev/ttyUSB$N
  - echo AT > /dev/serial/by-id/usb-modem-if00
  - exec 3<> /dev/ptmx
  - fdisk -l /dev/sda
  - lsblk -f
  - mkfs.ext4 disk.img
  - dd if=/dev/zero of=blank.bin bs=1M count=8
  - parted /dev/sda print
  - zfs list
  - wipefs /dev/sda
  - make 2>/dev/null >/dev/stderr
  - diskutil list
  - fsck -n /dev/sda1
  - tune2fs -l /dev/sda1
