# gdlint: disable=max-public-methods
class_name TickwireRules
extends Node
## A whole game's rules in GDScript. Extend it, and name the script in the project setting
## [code]tickwire/rules[/code].
##
## Each room has an instance, and so has each client's prediction. Each is in physics worlds of its
## own, so add any bodies as children in [code]_ready[/code]. The methods work only within a hook,
## which must not await. Only entities, timers and [member state] outlast a change of host or a
## restart.

const Core := preload("core.gd")

## The room-wide state.
var state := TickwireRecord.new(0)
## The length of a tick in seconds.
var dt: float:
	get:
		return Core.demand(Core.SCOPE, "dt", 0.0)
## The tick that is running.
var tick: int:
	get:
		return Core.demand(Core.SCOPE, "tick", 0)

var _callback: Callable


## Override it to give the game's name, kinds and messages.
static func _declare() -> Dictionary:
	return {}


## The first tick begins.
func _opened() -> void:
	pass


## The host has pressed start.
func _started() -> void:
	pass


## A player has taken a seat.
func _joined(_player: int) -> void:
	pass


## A player's link has closed. [method _returned] or [method _left] follows.
func _dropped(_player: int) -> void:
	pass


## They are back.
func _returned(_player: int) -> void:
	pass


## They have gone for good. What they own then despawns.
func _left(_player: int) -> void:
	pass


## Applies one input to an entity of a controlled kind. The server runs it, and so does the owner's
## client, several times a frame. It may change only that entity, and spawn others.
func _control(entity: TickwireRecord, input: Variant) -> void:
	if _callback.is_valid():
		_callback.call(entity, input, self)


## Whether the owner may give an entity these owner-moved fields. Its speed has been checked.
func _allows_move(_entity: TickwireRecord, _fields: Dictionary) -> bool:
	return true


## A player's input has just been applied. Only the server runs it.
func _player_input(_player: int, _input: Variant) -> void:
	pass


## Carries out a command, whose name is in [code]type[/code]. Return true, or why not. Anything
## else counts as a failure, as when a script error has stopped it.
func _command(_player: int, _request: Dictionary) -> Variant:
	return "this game takes no commands"


## A timer from [method after] is due.
func _timer(_due: Dictionary) -> void:
	pass


## A handler has answered [method call_service]. A repeat of a key gets the first answer again.
func _replied(_player: int, _service: String, _result: TickwireResult, _key: String) -> void:
	pass


## Once a tick, after inputs, commands and timers.
func _tick() -> void:
	pass


## The room is closing.
func _closed() -> void:
	pass


## Adds an entity, for a player or with 0 for the server. Fields left out are blank.
func spawn(kind: String, fields := {}, player := 0) -> TickwireRecord:
	return _record(Core.demand(Core.SCOPE, {spawn = [kind, Core.or_null(player), fields]}))


## The entity with this id, or null.
func entity(id: int) -> TickwireRecord:
	var record := TickwireRecord.new(id)
	return record if id != 0 and record.exists else null


## Every entity of a kind.
func all(kind: String) -> Array[TickwireRecord]:
	var found: Array[TickwireRecord] = []
	found.assign(Core.demand(Core.SCOPE, {ids = kind}, []).map(_record))
	return found


## The first entity of a kind that a player owns, or null.
func owned(player: int, kind: String) -> TickwireRecord:
	for id: int in Core.demand(Core.SCOPE, {ownedBy = player}, []):
		if _record(id).kind == kind:
			return _record(id)
	return null


## By id, the fields of a kind that rewinds, as a player's screen showed them.
func as_seen_by(player: int, kind: String) -> Dictionary:
	return Core.demand(Core.SCOPE, {seenBy = [player, kind]}, {})


## The seated players, dropped ones too.
func players() -> Array:
	return Core.demand(Core.SCOPE, "players", [])


## [code]{name, account, connected}[/code] of a player.
func about(player: int) -> Dictionary:
	return Core.demand(Core.SCOPE, {player = player}, {})


## The player who may start and kick, or 0.
func get_host() -> int:
	return Core.or_zero(Core.demand(Core.SCOPE, "host"))


## A player's latest input.
func input_of(player: int) -> Variant:
	return Core.demand(Core.SCOPE, {input = player})


## Removes a player, who is told why.
func kick(player: int, why: String) -> void:
	Core.demand(Core.SCOPE, {kick = [player, why]})


## Tells everyone an event: its name, or its fields with its name in [code]type[/code].
func broadcast(event: Variant) -> void:
	Core.demand(Core.SCOPE, {send = [null, event]})


## Tells these players.
func send(to: Array, event: Variant) -> void:
	Core.demand(Core.SCOPE, {send = [to, event]})


## Tells those who can see this entity.
func send_about(subject: TickwireRecord, event: Variant) -> void:
	Core.demand(Core.SCOPE, {sendAbout = [subject.id, event]})


## Centres a player's interest on this entity, or with null on their own again.
func set_viewpoint(player: int, centre: TickwireRecord) -> void:
	Core.demand(Core.SCOPE, {setViewpoint = [player, Core.or_null(centre.id if centre else 0)]})


## Within [method _command], attaches an event to the answer.
func answer(event: Variant) -> void:
	Core.demand(Core.SCOPE, {answer = event})


## Calls [method _timer] with one of the declared timers, later. It gives an id for [method cancel].
func after(seconds: float, timer: Variant) -> Dictionary:
	return Core.demand(Core.SCOPE, {after = [seconds, timer]}, {})


## Returns whether the timer had yet to fire.
func cancel(timer: Dictionary) -> bool:
	return Core.demand(Core.SCOPE, {cancel = timer}, false)


## Calls a handler of the backend for a player. One account's calls with one [param key] act once.
func call_service(player: int, service: String, args: Variant = null, key := "") -> void:
	var request := {player = player, service = service, args = args}
	Core.demand(Core.SCOPE, {call = request.merged({key = key} if key else {})})


## Moves a [CharacterBody2D] or a [CharacterBody3D] for one tick. The body's own
## [code]move_and_slide[/code] would move it for one frame, whose length differs between machines.
func move_and_slide(body: Node) -> void:
	var frames := dt / maxf(get_process_delta_time(), 0.00001)
	body.velocity *= frames
	body.move_and_slide()
	body.velocity /= frames


## From 0 up to 1, by the room's own generator.
func random() -> float:
	return Core.demand(Core.SCOPE, "random", 0.0)


## False while the room waits for its host.
func has_started() -> bool:
	return Core.demand(Core.SCOPE, "hasStarted", false)


## Has the room wait for its host again.
func return_to_lobby() -> void:
	Core.demand(Core.SCOPE, "returnToLobby")


## Closes the room at the end of this tick.
func close() -> void:
	Core.demand(Core.SCOPE, "close")


func _record(id: Variant) -> TickwireRecord:
	return null if id == null else TickwireRecord.new(id)


func _run(hook: String, args: Array) -> Variant:
	match hook:
		"control":
			_control(_record(args[0]), args[1])
		"allowsMove":
			return _allows_move(_record(args[0]), args[1])
		"input":
			_player_input(args[0], args[1])
		"replied":
			var reply: Dictionary = args[1]
			var result := TickwireResult.of(reply.value)
			if reply.error:
				result = TickwireResult.refusal(reply.error.code, reply.error.message)
			_replied(args[0], reply.service, result, reply.key if reply.key else "")
		"command":
			return _command(args[0], args[1])
		_:
			callv("_" + hook, args)
	return null
