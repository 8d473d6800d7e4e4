extends "probe.gd"
## Compiles each of the docs' blocks, and runs the director's.


func run() -> void:
	for file in DirAccess.get_files_at("res://"):
		if file.begins_with("block_") and file.ends_with(".gd"):
			load("res://" + file)
	report("compiled")

	var scene: Node = load("res://directed.gd").new()
	var director := TickwireDirector.new()
	director.name = "Director"
	scene.add_child(director)
	root.add_child(scene)
	for second in 60:
		await director.decided
		if second in range(10, 30):
			scene._on_hero_hurt()
	report([scene.spawned > 0, scene.dropped.get("medkit")])
