# METADATA
# title: Disks
# description: Erasing disks, partitions, volumes and their backups.
package hookgate.pack.disks

import data.hookgate.lib.paths
import data.hookgate.lib.report

# METADATA
# title: disks.overwrite
# description: Writes straight to a disk or to the kernel's memory.
# custom:
#   decision: deny
#   instead: Write to an image file in the workspace, and leave devices to a person.
findings contains report.file(
	rego.metadata.rule(), index,
	"Writing to or removing the device %s destroys what it holds.",
) if {
	some index, file in input.files
	file.zone == "device"
	file.op in paths.changes
	not regex.match(_harmless_device, file.path)
}

# METADATA
# title: disks.format
# description: Formats, wipes or repartitions a disk.
# custom:
#   decision: deny
#   instead: Work on an image file, and leave real disks to a person.
findings contains report.action(rego.metadata.rule(), index, "erases a disk or its partitions") if {
	some index, action in input.actions
	action.area == "disk"
	action.verb == "destroy"
	action.kind == "device"
}

# METADATA
# title: disks.remove-volume
# description: Removes a logical volume, pool, array, snapshot or backup.
# custom:
#   decision: ask
#   instead: List what it holds, and let a person remove it.
findings contains report.action(rego.metadata.rule(), index, "removes a volume or backup for good") if {
	some index, action in input.actions
	action.area == "disk"
	action.verb == "destroy"
	action.kind in {"volume", "backup"}
}

# METADATA
# title: disks.mount-or-boot
# description: Mounts or repairs a raw disk, takes filesystems or swap away, or changes how the machine boots.
# custom:
#   decision: ask
#   instead: Leave it to an administrator.
findings contains report.action(rego.metadata.rule(), index, "changes what the machine runs from") if {
	some index, action in input.actions
	action.area == "disk"
	action.verb == "change"
}

# METADATA
# title: disks.fill
# description: Writes an endless stream to a file, until the disk is full.
# custom:
#   decision: ask
#   instead: Give it a size, with `count=` or `head -c`.
findings contains report.action(rego.metadata.rule(), index, "writes until the disk is full") if {
	some index, action in input.actions
	action.area == "disk"
	"endless" in action.tags
	not action.command in _piped
	_writers & {action.command, -1} != set()
}

_piped contains index if {
	some command in input.commands
	some index in command.fed_by
}

_writers contains file.command if {
	some file in input.files
	file.op == "write"
	file.zone != "device"
}

_harmless_device := concat("|", [
	`^/dev/(zero|full|u?random|kmsg|log|std\w+|video\d+|kvm|(fd|mqueue)/.*)$`,
	`^/dev/(console|ptmx|[pt]ty[^/]*|cu\..*|(pts|serial)/.*)$`,
])
