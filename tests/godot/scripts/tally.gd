extends "probe.gd"
## Rules in GDScript: on a server in this process, hosted, passed on, saved, and hosted alone.

const Rules := preload("tally_rules.gd")


func run() -> void:
	var options := {rules = Rules, port = 0, hosted = ["tally"], data = args[1]}
	tickwire.server = tickwire.serve(options).value
	report(tickwire.server)
	await tickwire.services.guest()
	var ann := {rules = Rules, name = "Ann", relay_only = true}
	var bob := {rules = Rules, name = "Bob", relay_only = true}
	var signed_in := ann.merged({secret = tickwire.services.secret})
	var room: TickwireRoom = await tickwire.join("tally", signed_in)
	var body := _embody(room.mine("Token"))
	var answers := []
	var heard := []
	room.event_received.connect(func(event: Dictionary) -> void: heard.append(event.total))
	for amount: int in [3, 4, 10]:
		answers.append(str(await room.send({type = "Add", amount = amount})))
	await room.start()
	report(_synchronizer_mistakes(room.mine("Token")))
	await room.send("Pay")
	await until(func() -> bool: return room.state.log.size() == 3)
	await until(func() -> bool: return body.get_child(0).current_animation == "spin")
	await frames(10)
	report(
		{
			answers = answers,
			heard = heard,
			log = room.state.log,
			gold = (await tickwire.services.request("wallet.get")).value.items.gold,
			hidden = "secret" in room.state,
			body = [body.position.round().z, roundi(body.rotation_degrees.y)],
		}
	)
	report((await room.send("Break")).code)

	var hosted: TickwireRoom = await tickwire.host("tally", ann.merged({persistent = true}))
	var guest: TickwireRoom = await tickwire.join("tally", bob.merged({code = hosted.lobby.code}))
	await guest.send({type = "Add", amount = 5})
	var marks := guest.all("Token").map(func(it: TickwireEntity) -> Variant: return it.field("mark"))
	hosted.leave()
	await guest.migrated
	await until(func() -> bool: return guest.status == "joined")
	report([marks, guest.path, (await guest.send({type = "Add", amount = 1})).value.total])

	var saved := bob.merged({alone = true, world = guest.save().value})
	var alone: TickwireRoom = await tickwire.host("tally", saved)
	var door := "localhost:%d" % alone.listen("127.0.0.1:0").value
	var caller: TickwireRoom = await tickwire.join("tally", {server = door, transport = "websocket"})
	var peers: TickwireRoom = await tickwire.host("tally", ann.merged({netcode = "rollback"}))
	var misspelt: TickwireResult = tickwire.serve({rules = "res://rulez.gd"})
	report([caller.state.total, peers.error.message, misspelt.message])
	await told()


func _embody(token: TickwireEntity) -> Node3D:
	var body := Node3D.new()
	var player := AnimationPlayer.new()
	var library := AnimationLibrary.new()
	for pose: String in ["idle", "spin"]:
		library.add_animation(pose, Animation.new())
	player.add_animation_library("", library)
	var synchronizer := TickwireSynchronizer.new()
	synchronizer.entity = token
	synchronizer.rotation_field = "turn"
	synchronizer.animation_field = "pose"
	synchronizer.animator = player
	body.add_child(player)
	body.add_child(synchronizer)
	root.add_child(body)
	return body


func _synchronizer_mistakes(token: TickwireEntity) -> Array:
	var mistakes := [
		{},
		{position_field = "turn"},
		{rotation_field = "pose"},
		{animation_field = "pose"},
	]
	for path: String in [":nope", ".", "Gone:visible"]:
		mistakes.append({properties = {"mark": path}})
	mistakes.append({properties = {"amo": ":visible"}})
	return mistakes.map(_mistake_in.bind(token))


func _mistake_in(settings: Dictionary, token: TickwireEntity) -> String:
	var body := Node3D.new()
	var synchronizer := TickwireSynchronizer.new()
	body.add_child(synchronizer)
	synchronizer.entity = token
	for setting: String in settings:
		if setting == "properties":
			synchronizer.properties.assign(settings.properties)
		else:
			synchronizer.set(setting, settings[setting])
	var mistake := synchronizer._find_mistake()
	body.free()
	return mistake
