extends "probe.gd"
## Joins a duel whose server has other rules.


func run() -> void:
	var room: TickwireRoom = await tickwire.join("duel")
	report(await room.desynced)
