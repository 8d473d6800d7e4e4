// A stand-in for the engine's scenes, sprites and managers, as MV has them or as MZ does.

class Bitmap {
  constructor(width, height) { Object.assign(this, { width, height, texts: [] }); }
  clear() { this.texts = []; }
  drawText(text) { this.texts.push(text); }
  measureTextWidth(text) { return 9 * text.length; }
  isReady() { return true; }
  fillAll() {}
  destroy() {}
}

class Sprite {
  constructor(bitmap) { Object.assign(this, { bitmap, anchor: {}, children: [], height: 0 }); }
  addChild(child) { this.children.push(Object.assign(child, { parent: this })); }
  removeChild(child) { this.children = this.children.filter((other) => other !== child); child.parent = null; }
  setFrame(_x, _y, width) { this.width = width; }
  update() {}
}

class Sprite_Character extends Sprite {
  constructor(character) { super(new Bitmap(48, 48)); Object.assign(this, { _character: character, position: { set() {} }, _animationSprites: [] }); }
  updateFrame() {}
  endBalloon() { this._balloonSprite = null; }
}

class Spriteset_Map extends Sprite {
  createCharacters() { Object.assign(this, { _tilemap: new Sprite(), _characterSprites: [], _animationSprites: [] }); }
  removeAnimation(animation) { this._animationSprites.splice(this._animationSprites.indexOf(animation), 1); }
  hideCharacters() {}
}

class Scene extends Sprite {
  start() {}
  terminate() {}
}

class Scene_Title extends Scene {}

class Scene_Map extends Scene {
  isActive() { return true; }
  createSpriteset() { (this._spriteset = new Spriteset_Map()).createCharacters(); }
  onMapLoaded() {
    if ($gamePlayer.isTransferring()) $gamePlayer.performTransfer();
    this.createSpriteset();
  }
  start() {
    global.$dataMap = readData(`Map00${$gamePlayer.isTransferring() ? $gamePlayer._transfer.map : $gameMap.mapId()}`);
    this.onMapLoaded();
  }
  update() {
    $gameMap.update();
    $gamePlayer.update(this.isActive());
    this._spriteset.update();
    if ($gamePlayer.isTransferring()) SceneManager.goto(Scene_Map);
  }
}

const Graphics = { width: 816, height: 624 };

const Input = {
  dir4: 0,
  dir8: 0,
  pressed: new Set(),
  triggered: new Set(),
  isPressed: (key) => Input.pressed.has(key),
  isTriggered: (key) => Input.triggered.has(key),
};

const SceneManager = {
  hasFocus: true,
  goto(Next) { this._nextScene = new Next(); },
  isSceneChanging() { return Boolean(this._nextScene); },
  isGameActive() { return this.hasFocus || Utils.RPGMAKER_NAME === "MV"; },
  updateScene() { if (this.isGameActive()) this._scene.update(); },
  update() {
    if (this._nextScene) {
      if (this._scene) this._scene.terminate();
      [this._scene, this._nextScene] = [this._nextScene, null];
      this._scene.start();
    }
    this.updateScene();
    Input.triggered.clear();
  },
};

const PluginManager = { commands: {}, parameters: (name) => $plugins.find((plugin) => plugin.name === name).parameters };

const SAVED = ["$gameSwitches", "$gameVariables", "$gameSelfSwitches", "$gameActors", "$gameMap", "$gamePlayer"];

const DataManager = {
  loadDatabase() { for (const name of ["System", "Actors", "CommonEvents", "Tilesets"]) global[`$data${name}`] = readData(name); },
  createGameObjects() {
    const classes = [Game_Temp, Game_Message, Game_Switches, Game_Variables, Game_SelfSwitches, Game_Actors, Game_Party, Game_Map, Game_Player];
    for (const Class of classes) global[Class.name.replace("Game_", "$game")] = new Class();
  },
  maxSavefiles: () => 4,

  /** Like the engine's, it names each object's class, so a plugin's own objects would not load without it. */
  async saveGame(slot) {
    const named = (_, value) => (value && ![Object, Array, String, Number, Boolean].includes(value.constructor) ? Object.assign({ "@": value.constructor.name }, value) : value);
    await this.store(slot, JSON.stringify(SAVED.map((name) => global[name]), named));
    const infos = this._globalInfo || this.loadGlobalInfo();
    infos[slot] = { timestamp: Date.now(), title: "This game" };
    this.saveGlobalInfo(infos);
  },
  async loadGame(slot) {
    const revived = (_, value) => (value && value["@"] ? Object.setPrototypeOf(value, (0, eval)(value["@"]).prototype) : value);
    const saved = JSON.parse(await this.fetch(slot), revived);
    this.createGameObjects();
    SAVED.forEach((name, index) => (global[name] = saved[index]));
    SceneManager.goto(Scene_Map);
  },
};

const StorageManager = { exists: (file) => localStorage.getItem(typeof file === "number" ? `file${file}` : file) !== null };

if (Utils.RPGMAKER_NAME === "MV") {
  Object.assign(StorageManager, { save: (slot, json) => localStorage.setItem(`file${slot}`, json), load: (slot) => localStorage.getItem(`file${slot}`) });
  Object.assign(DataManager, {
    store: StorageManager.save,
    fetch: StorageManager.load,
    loadGlobalInfo: () => JSON.parse(StorageManager.load(0) || "[]"),
    isThisGameFile: (slot) => (DataManager.loadGlobalInfo()[slot] || {}).title === "This game",
    saveGlobalInfo: (infos) => StorageManager.save(0, JSON.stringify(infos)),
  });
} else {
  Object.assign(StorageManager, {
    jsonToZip: async (json) => Buffer.from(json).toString("base64"),
    zipToJson: async (zip) => Buffer.from(zip, "base64").toString(),
    saveZip: async (name, zip) => localStorage.setItem(name, zip),
    loadZip: async (name) => localStorage.getItem(name),
  });
  Object.assign(DataManager, {
    _globalInfo: JSON.parse(localStorage.getItem("global") || "[]"),
    makeSavename: (slot) => `file${slot}`,
    store: async (slot, json) => StorageManager.saveZip(`file${slot}`, await StorageManager.jsonToZip(json)),
    fetch: async (slot) => StorageManager.zipToJson(await StorageManager.loadZip(`file${slot}`)),
    saveGlobalInfo: () => localStorage.setItem("global", JSON.stringify(DataManager._globalInfo)),
  });
  PluginManager.registerCommand = (plugin, name, run) => (PluginManager.commands[`${plugin}:${name}`] = run);
}
