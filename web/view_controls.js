// The forms hold the viewer's state. These read it, and let the pointer and the keys change it.

/**
 * @param {string} selector
 * @param {ParentNode} [parent]
 */
function part(selector, parent = document) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

class Controls {
  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.parent = parent;
    for (const slider of parent.querySelectorAll("[type=range]"))
      slider.after(document.createElement("output"));
  }

  /** @param {string} name */
  field(name) {
    return /** @type {HTMLInputElement} */ (part(`[name=${name}]`, this.parent));
  }

  /** @param {string} name */
  text(name) {
    return this.field(name).value;
  }

  /** @param {string} name */
  number(name) {
    return Number(this.text(name));
  }

  /** @param {string} name */
  isOn(name) {
    return this.field(name).checked;
  }

  /** @param {Record<string, string | number | boolean>} values */
  set(values) {
    for (const [name, value] of Object.entries(values))
      if (typeof value === "boolean") this.field(name).checked = value;
      else this.field(name).value = String(value);
  }

  /**
   * Hides the controls that would do nothing, and writes each slider's value beside it.
   * @param {Record<string, boolean>} matters
   */
  offer(matters) {
    for (const [name, shown] of Object.entries(matters))
      /** @type {HTMLElement} */ (this.field(name).parentElement).hidden = !shown;
    for (const output of this.parent.querySelectorAll("output"))
      output.value = /** @type {HTMLInputElement} */ (output.previousElementSibling).value;
  }
}

class Pilot {
  /**
   * @param {HTMLElement} canvas
   * @param {Controls} controls
   * @param {() => void} onMove
   */
  constructor(canvas, controls, onMove) {
    this.controls = controls;
    this.place = [0, 0];
    /** @type {PointerEvent | undefined} */
    let held;
    canvas.onpointerdown = (event) => canvas.setPointerCapture((held = event).pointerId);
    canvas.onlostpointercapture = () => (held = undefined);
    canvas.onpointermove = (event) => {
      if (held?.pointerId !== event.pointerId) return;
      const scale = this.isOnFloor() ? 0.1 : -0.3; // the ground or the sphere follows the pointer
      this.turn(scale * (event.clientX - held.clientX), -scale * (event.clientY - held.clientY));
      held = event;
      onMove();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.walk(-event.deltaY / (event.deltaMode ? 12 : 400), 0);
      onMove();
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.turn(2, 0),
      ArrowRight: () => this.turn(-2, 0),
      ArrowUp: () => this.turn(0, -2),
      ArrowDown: () => this.turn(0, 2),
      KeyW: () => this.walk(0.1, 0),
      KeyS: () => this.walk(-0.1, 0),
      KeyA: () => this.walk(0, 0.1),
      KeyD: () => this.walk(0, -0.1),
    };
    canvas.onkeydown = (event) => {
      if (!keys[event.code] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.code]();
      onMove();
    };
  }

  isOnFloor() {
    return this.controls.text("shape") === "floor";
  }

  /**
   * @param {number} left
   * @param {number} down
   */
  turn(left, down) {
    const yaw = this.controls.number("yaw") + left;
    const pitch = this.controls.number("pitch") + down;
    this.controls.set({ yaw: yaw - 360 * Math.round(yaw / 360), pitch });
  }

  /**
   * @param {number} ahead
   * @param {number} left
   */
  walk(ahead, left) {
    const { controls } = this;
    if (!this.isOnFloor())
      return controls.set({ distance: controls.number("distance") * Math.exp(-ahead) });
    const [x, , z] = directionOf(controls.number("yaw"), 0);
    this.place = [this.place[0] + x * ahead + z * left, this.place[1] + z * ahead - x * left];
  }

  /** One frame of the slow drift that shows shimmer. */
  drift() {
    if (this.isOnFloor()) this.walk(0.004, 0);
    else this.turn(0.1, 0);
  }
}
