extends TickwireRules
## What the docs' fragments leave to the reader's own game.

var kept := ""
var player := 0
var hero := {health = 20, position = Vector2(10, 0)}
var spawned := 0
var dropped := {}


func spawn_enemies(count: int) -> void:
	spawned += count


func drop(kind: String, whose: int, at: Vector2) -> void:
	dropped[kind] = [whose, at.x]
