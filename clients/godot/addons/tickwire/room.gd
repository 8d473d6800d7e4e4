class_name TickwireRoom
extends RefCounted
## A seat in a room, as [code]Tickwire.join[/code] gives it.
##
## It is updated before each frame's [code]_process[/code]. Requests are awaited, and give a
## [TickwireResult].

## An entity has appeared. Those that were there at the join are in [member entities] already.
signal spawned(entity: TickwireEntity)
## An entity has gone, or left the view.
signal despawned(entity: TickwireEntity)
## A field of an entity or of [member state] has changed. Smooth fields give no signal.
signal changed(entity: TickwireEntity, field: String, value: Variant, old: Variant)
## One of the game's events, with its name in [code]type[/code].
signal event_received(event: Dictionary)
## A line of chat. Show it as plain text, and not as BBCode.
signal chat_received(from: int, name: String, text: String)
## Something in [member lobby] has changed.
signal lobby_changed
## [member status] has changed.
signal status_changed(status: String)
## The player has moved to another zone, and [member player] has changed.
signal zone_changed(zone: String)
## The room has passed to another host.
signal migrated
## The room that this client runs has come apart from the server's:
## [code]{tick, entity, field, message}[/code].
signal desynced(desync: Dictionary)
## The seat is gone for good.
signal closed(reason: TickwireResult)

const Core := preload("core.gd")

## Why the room has ended or could not be entered, or null.
var error: TickwireResult
## The room-wide state.
var state: TickwireEntity
## Every entity, by id.
var entities: Dictionary[int, TickwireEntity] = {}
## [code]"joined"[/code], [code]"reconnecting"[/code] or [code]"closed"[/code].
var status := "joining"
## This seat's id.
var player := 0
## [code]{code, name, private, started, host, members, zone}[/code]. A member is
## [code]{id, name, ready, connected, spectator}[/code].
var lobby := {}
## A secret with which [code]Tickwire.resume[/code] takes this seat over.
var ticket := ""
## [code]{tick, round_trip, delay, corrections, rollbacks, bytes_per_second, ...}[/code], with
## times in milliseconds.
var stats: Dictionary:
	get:
		var read := Core.attempt(_handle, "stats")
		return Core.incoming(read.value) if read.ok else {}
## [code]"websocket"[/code] or [code]"webtransport"[/code], or empty with no server.
var transport := ""
## [code]"server"[/code], or in a hosted room [code]"local"[/code], [code]"direct"[/code] or
## [code]"relay"[/code].
var path: String:
	get:
		return _ask("paths", {}).get("path", "")
## Whether what this player controls is predicted. That needs the rules, or a control callback.
var predicting: bool:
	get:
		return _ask("seat", {}).get("predicting", false)
	set(on):
		_ask({prediction = on})

var _handle := 0
var _classes: Dictionary
# For each kind, the names of its fields, and of its smooth ones.
var _declared := {}
var _smooth := {}
var _requests: Dictionary[int, Core.Pending] = {}
# What was heard before anyone could connect to a signal.
var _early: Array[Dictionary] = []
var _checked: Array[String] = []
var _entry := Core.Pending.new()
var _is_entered := false


func _init(opened: TickwireResult, classes: Dictionary) -> void:
	_classes = classes
	if opened.ok:
		_handle = opened.value
	else:
		error = opened
		status = "closed"


## Every entity of a kind.
func all(kind: String) -> Array[TickwireEntity]:
	var found: Array[TickwireEntity] = []
	if not _smooth.has(kind):
		push_error("Tickwire: there is no kind '%s' (there are: %s)" % [kind, _smooth.keys()])
	for entity: TickwireEntity in entities.values():
		if entity.kind == kind:
			found.append(entity)
	return found


## The first entity of a kind that this player owns, or null.
func mine(kind: String) -> TickwireEntity:
	for entity in all(kind):
		if entity.mine:
			return entity
	return null


## The ids of a kind's entities, in the order of [method column].
func ids(kind: String) -> PackedInt64Array:
	var found: Variant = TickwireNative.ids(_handle, kind)
	return PackedInt64Array() if found == null else found


## One field of all a kind's entities, in one call, such as for a [MultiMesh]. A smooth field is a
## packed array of floats or vectors, and any other an [Array].
func column(kind: String, field: String) -> Variant:
	var found: Variant = TickwireNative.column(_handle, kind, field)
	if found == null and not error:
		push_error("Tickwire: there is no field %s.%s" % [kind, field])
	return [] if found == null else found


## What is sent on every tick from now on. Fields left out are blank. If it does not fit the game's
## types and ranges, that is shown as an error, and the input is blank.
func set_input(input: Variant) -> void:
	if _ask({input = input}, false) == false:
		Core.attempt(_handle, {input = {}})


## Sends a command: its name, or its fields with its name in [code]type[/code]. The result's value
## is the game's answer, if any. By then the entities show its effect.
func send(command: Variant) -> TickwireResult:
	return await _request({send = command})


## Says whether this player is ready.
func set_ready(is_ready: bool) -> TickwireResult:
	return await _request({ready = is_ready})


## Starts the game. Only the host may.
func start() -> TickwireResult:
	return await _request("start")


## Removes a member. Only the host may.
func kick(member: int) -> TickwireResult:
	return await _request({kick = member})


## Says a line to everyone.
func chat(text: String) -> TickwireResult:
	return await _request({chat = text})


## Changes this player's name.
func rename(name: String) -> TickwireResult:
	return await _request({rename = name})


## Gives up the seat. [signal closed] follows on the next frame.
func leave() -> void:
	_ask("leave")


## How far behind others are drawn: [code]true[/code] to follow the network, [code]false[/code]
## for not at all, or milliseconds.
func set_interpolation(delay: Variant) -> void:
	_ask({interpolation = delay})


## In a room of peers, switches to [code]"lockstep"[/code] or [code]"rollback"[/code]. The delay is
## in ticks, or -1 for the default.
func set_netcode(mode: String, input_delay := -1) -> TickwireResult:
	var netcode := {mode = mode}.merged({} if input_delay < 0 else {inputDelay = input_delay})
	return Core.attempt(_handle, {netcode = netcode})


## Makes the network worse, by [code]round_trip[/code] and [code]jitter[/code] in milliseconds,
## [code]loss[/code] from 0 to 1, and [code]burst[/code].
func simulate(conditions: Dictionary) -> void:
	_ask({simulate = Core.outgoing(conditions)})


## The room that this player hosts, as text for the option [code]world[/code].
func save() -> TickwireResult:
	return Core.attempt(_handle, "save")


## Lets guests into a room that is hosted [code]alone[/code], on an address such as
## [code]"0.0.0.0:9000"[/code]. The result's value is the port.
func listen(address: String) -> TickwireResult:
	return Core.attempt(_handle, {listen = address})


## In a verified run, all that the player has done, to submit or to go on from.
func get_log() -> String:
	var text: Variant = Core.demand(_handle, "log")
	return text if text else ""


## Pauses a verified run, or lets it go on.
func set_paused(is_paused: bool) -> void:
	_ask({speed = 0 if is_paused else 1})


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _handle:
		TickwireNative.perform(_handle, "free")


# Once the room has ended, this does nothing.
func _ask(call: Variant, otherwise: Variant = null) -> Variant:
	return otherwise if error else Core.demand(_handle, call, otherwise)


func _request(call: Variant) -> TickwireResult:
	if error:
		return TickwireResult.refusal("not_connected", "the client is not in a room")
	var numbered := Core.attempt(_handle, call)
	if not numbered.ok:
		return numbered
	var pending := Core.Pending.new()
	_requests[numbered.value] = pending
	return await pending.settled


func _update() -> void:
	var updated := Core.attempt(_handle, "update")
	if not updated.ok:
		_close(updated)
		return
	var notices: Array = updated.value
	if notices.any(func(it: Dictionary) -> bool: return it["is"] in ["status", "lobby", "zone"]):
		_read_seat()
	for notice: Dictionary in notices:
		_deliver(notice)
	if not _is_entered and status == "joined":
		_is_entered = true
		_entry.settled.emit(error)
		for notice in _early:
			_deliver(notice)
		_early.clear()


func _read_seat() -> void:
	var seat: Dictionary = _ask("seat", {})
	if seat.get("player") == null:
		return
	player = seat.player
	lobby = seat.lobby
	ticket = seat.ticket if seat.ticket else ""
	transport = seat.transport if seat.transport else ""
	status = status if seat.status == "closed" else seat.status
	if not _declared:
		_declared = _ask("fields", {})
	for kind: String in seat.smooth:
		_smooth[kind] = seat.smooth[kind].map(func(field: Array) -> String: return field[0])


func _deliver(notice: Dictionary) -> void:
	match notice["is"]:
		"event", "chat" when not _is_entered:
			_early.append(notice)
		"event":
			event_received.emit(notice.event)
		"chat":
			chat_received.emit(notice.from, notice.name, notice.text)
		"answer", "refusal":
			_answer(notice)
		"lobby":
			lobby_changed.emit()
		"status":
			status_changed.emit(status)
		"zone":
			zone_changed.emit(notice.zone)
		"migrate":
			migrated.emit()
		"desync":
			push_warning("Tickwire: this client has come apart from its room: " + notice.message)
			notice.erase("is")
			desynced.emit(notice)
		"close":
			_close(TickwireResult.refusal(notice.reason.code, notice.reason.message))
		"spawn":
			_spawn(notice)
		"change", "owner", "putBack", "despawn":
			var entity: TickwireEntity = entities.get(notice.id) if notice.id else state
			if entity:
				entity._apply(notice, self)


func _answer(notice: Dictionary) -> void:
	var pending: Core.Pending = _requests.get(notice.request)
	_requests.erase(notice.request)
	if pending and notice["is"] == "answer":
		pending.settled.emit(TickwireResult.of(notice.event))
	elif pending:
		pending.settled.emit(TickwireResult.refusal(notice.reason.code, notice.reason.message))


func _spawn(notice: Dictionary) -> void:
	if notice.id == 0 and state:
		state._fields = notice.fields
		return
	var entity: TickwireEntity = _classes.get(notice.kind, TickwireEntity).new()
	entity._begin(notice, self)
	if notice.kind not in _checked and not _classes.has(notice.kind):
		_checked.append(notice.kind)
		entity._warn_of_hidden_fields()
	if entity.id == 0:
		state = entity
	else:
		entities[entity.id] = entity
		spawned.emit(entity)


func _close(reason: TickwireResult) -> void:
	if error:
		return
	error = reason
	status = "closed"
	for pending: Core.Pending in _requests.values():
		pending.settled.emit(reason)
	_requests.clear()
	if _is_entered:
		status_changed.emit(status)
		closed.emit(reason)
	else:
		_entry.settled.emit(error)


# As the game quits, while its rules can still run.
func _abandon() -> void:
	error = TickwireResult.refusal("left", "the game has quit")
	Core.demand(_handle, "free")
