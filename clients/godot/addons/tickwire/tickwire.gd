class_name TickwireAutoload
extends Node
## The autoload [code]Tickwire[/code]: the ways into a room, and the game as a server.
##
## [codeblock]
## var room := await Tickwire.join("arena", {name = "Ann"})
## if room.error:
##     print(room.error.message)
## [/codeblock]

## A room has been entered, and its state is here.
signal joined(room: TickwireRoom)
## That room has ended for this player, and its [member TickwireRoom.error] says why.
signal left(room: TickwireRoom)

const Core := preload("core.gd")
const Scripts := preload("scripts.gd")
## A tick waits for the next frame, so a server has many.
const SERVER_FPS := 240

## The server's address. The project setting [code]tickwire/server[/code] gives the first.
var server: String = ProjectSettings.get_setting("tickwire/server", "localhost:9000")
## The room that was entered last, until it ends.
var room: TickwireRoom
## Accounts, handlers and tables, at [member server]. It connects when it is first used, and
## begins anew, signed out, if that address changes.
var services: TickwireServices:
	get:
		if _services == null or _services.server != server:
			if _services:
				_services._close()
			_services = TickwireServices.new(server)
		return _services
## Whether this process was started as a dedicated server, by [code]--server[/code] or by that
## kind of export. Its main scene is then freed, and it enters no room.
var is_server := "--server" in _arguments() or OS.has_feature("dedicated_server")

var _rooms: Array[TickwireRoom] = []
var _servers: Array[int] = []
var _services: TickwireServices
var _scripts := Scripts.new()


func _init() -> void:
	# Before every other node, and in a paused game too.
	process_priority = -1_000_000
	process_mode = Node.PROCESS_MODE_ALWAYS
	add_child(_scripts)
	# Children leave the tree last first, so this one leaves while the rules are still in it.
	var sentinel := Node.new()
	sentinel.tree_exiting.connect(_shut_down)
	add_child(sentinel)


func _ready() -> void:
	if is_server:
		_become_server.call_deferred()


func _process(_delta: float) -> void:
	for handle in _servers:
		var stopped := Core.attempt(handle, "update")
		if not stopped.ok:
			push_error("Tickwire: " + stopped.message)
			if stopped.code == "cannot_serve":
				get_tree().quit(1)
		elif stopped.value:
			get_tree().quit()
	for each: TickwireRoom in _rooms.duplicate():
		each._update()
	for line: String in Core.demand(Core.LIBRARY, "log", []):
		push_warning("Tickwire: " + line)


## Takes a seat in the fullest public room that has one, or in a new room. Await it. If that
## fails, the room has an [member TickwireRoom.error].[br]
## [param options] are [code]name[/code], [code]room[/code], [code]code[/code],
## [code]create[/code], [code]private[/code], [code]spectate[/code], [code]token[/code],
## [code]secret[/code], [code]relay_only[/code], [code]server[/code], [code]transport[/code],
## [code]types[/code], [code]rules[/code] and [code]control[/code].
func join(game: String, options := {}) -> TickwireRoom:
	return await _enter("join", options.merged({game = game}))


## Opens a room that runs in this process, and joins it. Friends join by its lobby's code.[br]
## It has the options of [method join], and [code]input_delay_ms[/code], [code]netcode[/code],
## [code]persistent[/code], [code]world[/code], [code]migrate[/code] and [code]alone[/code].
func host(game: String, options := {}) -> TickwireRoom:
	return await _enter("host", options.merged({game = game}))


## Takes over the seat of a [member TickwireRoom.ticket], while it is held.
func resume(ticket: String, options := {}) -> TickwireRoom:
	return await _enter("resume", options.merged({ticket = ticket}))


## Plays a verified run with no network, from a handler's ticket. With the option
## [code]log[/code], it goes on from there.
func play(ticket: Dictionary, options := {}) -> TickwireRoom:
	return await _enter("play", options.merged({ticket = ticket}))


## Starts a dedicated server in this process. The result's value is its address.[br]
## [param options] are [code]host[/code], [code]port[/code], [code]rules[/code],
## [code]files[/code], [code]allow_origins[/code], [code]tls[/code], [code]max_rooms[/code],
## [code]hosted[/code], [code]lockstep[/code], [code]rollback[/code], [code]data[/code] and
## [code]tables[/code].
func serve(options := {}) -> TickwireResult:
	var given := _scripts.resolve(options.merged({rules = _default_rules()}))
	if not given.ok:
		return given
	for option: String in ["files", "data", "tables"]:
		if given.value.get(option) is String:
			given.value[option] = _on_disk(given.value[option])
	if given.value.get("tls") is Array:
		given.value.tls = given.value.tls.map(_on_disk)
	var started := Core.attempt(Core.LIBRARY, {serve = Core.outgoing(given.value)})
	if not started.ok:
		return started
	_servers.append(started.value)
	return Core.attempt(started.value, "url")


func _enter(way: String, options: Dictionary) -> TickwireRoom:
	if is_server:
		var refusal := TickwireResult.refusal("unsuitable", "this process is a dedicated server")
		return TickwireRoom.new(refusal, {})
	var types: Variant = options.get("types")
	options.erase("types")
	if way != "play":
		var transport: String = ProjectSettings.get_setting("tickwire/transport", "")
		options.merge({server = server, rules = _default_rules()})
		options.merge({transport = transport} if transport else {})
	var opened := _scripts.resolve(options)
	if types != null and (types is not Script or types.get("kinds") == null):
		opened = TickwireResult.refusal("malformed", "types must be a class from tickwire generate")
	elif types != null and options.get("game", types.NAME) != types.NAME:
		opened = TickwireResult.refusal("malformed", "types is for the game " + types.NAME)
	var control: Variant = opened.value.get("control") if opened.ok else null
	if opened.ok:
		opened = Core.attempt(Core.LIBRARY, {way: Core.outgoing(opened.value)})
	var entered := TickwireRoom.new(opened, types.kinds if types and opened.ok else {})
	if not entered.error:
		_rooms.append(entered)
		await entered._entry.settled
	if entered.error:
		_rooms.erase(entered)
		_scripts.forget(control)
		return entered
	room = entered
	entered.closed.connect(_on_closed.bind(entered, control).unbind(1), CONNECT_ONE_SHOT)
	joined.emit(entered)
	return entered


func _shut_down() -> void:
	for each: TickwireRoom in _rooms.duplicate():
		each._abandon()
	if _services:
		_services._close()
	for handle in _servers:
		Core.demand(handle, "free")
	_servers.clear()


func _on_closed(ended: TickwireRoom, control: Variant) -> void:
	_scripts.forget(control)
	_rooms.erase(ended)
	if room == ended:
		room = null
	left.emit(ended)


func _default_rules() -> Variant:
	var path: String = ProjectSettings.get_setting("tickwire/rules", "")
	if path.is_empty():
		return null
	return path


func _become_server() -> void:
	get_tree().unload_current_scene()
	Engine.max_fps = SERVER_FPS
	OS.low_processor_usage_mode_sleep_usec = 0
	if _default_rules() != null and not OS.is_debug_build():
		push_warning("Tickwire: export this server with debug, or its rules run on past script errors")
	var options := _server_options()
	var started := serve(options.value) if options.ok else options
	if started.ok:
		Core.demand(_servers[-1], "catchSignals")
		print("Tickwire is listening on ", started.value)
	else:
		printerr("error: ", started.message)
		get_tree().quit(1)


# An export's resources are packed, where the library cannot read them.
static func _on_disk(path: String) -> String:
	if path.begins_with("res://") and OS.has_feature("template"):
		return OS.get_executable_path().get_base_dir().path_join(path.trim_prefix("res://"))
	return ProjectSettings.globalize_path(path)


static func _arguments() -> PackedStringArray:
	return OS.get_cmdline_args() + OS.get_cmdline_user_args()


# Flags that it does not know may be the game's own.
static func _server_options() -> TickwireResult:
	var words := PackedStringArray()
	for argument in _arguments():
		words.append_array(argument.split("=", true, 1) if argument.begins_with("--") else [argument])
	var options := {allow_origins = [], hosted = [], lockstep = [], rollback = []}
	var tls := ["", ""]
	for index in words.size():
		var flag := words[index].trim_prefix("--").replace("-", "_")
		var value := words[index + 1] if index + 1 < words.size() else ""
		match flag if words[index].begins_with("--") else "":
			"port", "max_rooms":
				if not value.is_valid_int():
					var words_for := "%s needs a number, not '%s'" % [words[index], value]
					return TickwireResult.refusal("malformed", words_for)
				options[flag] = value.to_int()
			"host", "files", "data", "tables":
				options[flag] = value
			"hosted", "lockstep", "rollback":
				options[flag].append(value)
			"allow_origin":
				options.allow_origins.append(value)
			"tls_cert", "tls_key":
				tls[int(flag == "tls_key")] = value
				options.tls = tls
	return TickwireResult.of(options)
