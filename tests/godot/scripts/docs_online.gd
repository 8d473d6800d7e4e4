extends "probe.gd"
## Plays the docs' main scene, rings their bell, and takes their reward twice.


func run() -> void:
	var scene: Node = load("res://main.tscn").instantiate()
	root.add_child(scene)
	await until(func() -> bool: return scene.room != null)
	var room: TickwireRoom = scene.room
	report(scene.get_node("Status").text.replace(room.lobby.code, "CODE"))
	var start: float = room.mine("Runner").position.y
	Input.action_press("ui_down")
	await until(func() -> bool: return room.mine("Runner").position.y > start + 20)
	Input.action_release("ui_down")

	var rung := await room.send("Ring")
	report([rung.value.type, (await room.send("Ring")).message])

	var client: Node = load("res://rewarded.gd").new()
	for _visit in 2:
		report(await client.visit())
		client.kept = tickwire.services.secret
		tickwire.room.leave()
	client.free()
	await until(func() -> bool: return not room.state.ringing)
	report((await tickwire.services.request("wallet.get")).value.items)
