extends "probe.gd"
## Sits in a room while its server is replaced.


func run() -> void:
	var room: TickwireRoom = await tickwire.join(args[1], {transport = "websocket"})
	report(room.mine(args[2]).id)
	report([await room.status_changed, await room.status_changed, room.mine(args[2]).id])
