extends TickwireRules
## Uses each part of the rules' API.


static func _declare() -> Dictionary:
	return {
		name = "tally",
		host_starts = 1,
		state = {total = "int", log = "string[]", secret = {type = "int", server_only = true}},
		kinds =
		{
			Token =
			{
				position = {type = "vec3", step = 0.01, smooth = true},
				turn = {type = "quat", smooth = true},
				pose = {type = "enum", variants = ["idle", "spin"]},
				mark = {type = "u8?", owner_only = true},
			}
		},
		commands = {Add = {amount = {type = "int", range = [1, 9]}}, Pay = {}, Break = {}},
		events = {Total = {total = "int"}},
		timers = {Spin = {token = "entity"}},
	}


func _joined(player: int) -> void:
	_note("joined " + about(player).name)
	var token := spawn("Token", {position = Vector3(1, 2, 3), mark = 7}, player)
	after(0.5, {type = "Spin", token = token.id})
	cancel(after(0.1, {type = "Spin", token = 99}))


func _left(_player: int) -> void:
	_note("left")


func _closed() -> void:
	print("closed ", is_inside_tree())


func _started() -> void:
	var body := CharacterBody2D.new()
	add_child(body)
	body.velocity = Vector2(300, 0)
	move_and_slide(body)
	_note("slid %.1f" % body.position.x)


func _timer(due: Dictionary) -> void:
	var token := entity(due.token)
	token.pose = "spin"
	set_viewpoint(token.owner, token)
	send_about(token, {type = "Total", total = -1})
	token.turn = Quaternion(Vector3.UP, PI / 2)


func _command(player: int, request: Dictionary) -> Variant:
	match request.type:
		"Add" when request.amount == 4:
			return "four is unlucky"
		"Add":
			state.total += request.amount
			answer({type = "Total", total = state.total})
		"Pay":
			call_service(player, "wallet.change", {items = {gold = state.total}}, "once")
		"Break":
			owned(player, "Token").colour = 1
			return [true][request.size()]
	return true


func _replied(_player: int, service: String, result: TickwireResult, key: String) -> void:
	_note("%s %s" % [service, "done" if result.ok and key == "once" else result.code])


func _note(line: String) -> void:
	state.log = state.log + [line]
