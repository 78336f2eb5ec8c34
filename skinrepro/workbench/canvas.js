// Shows the picture that Python draws, and reports each click or stroke in that picture's pixels.

function render({ model, el }) {
  const canvas = document.createElement("canvas");
  canvas.className = "skinrepro-canvas";
  canvas.style.cssText = "max-width: 100%; cursor: crosshair; touch-action: none";
  el.appendChild(canvas);
  const pen = canvas.getContext("2d");

  let picture = null;
  let subject = ""; // which mask the picture on the screen is of
  let stroke = []; // the points since the button went down
  let pointer = null;
  let latestLoad = 0;

  function paint() {
    if (!picture) return;
    pen.drawImage(picture, 0, 0);
    const radius = model.get("brush_px");
    if (!radius) return;
    if (stroke.length) {
      Object.assign(pen, { lineWidth: 2 * radius, lineCap: "round", lineJoin: "round", strokeStyle: "#ffffff80" });
      pen.beginPath();
      pen.moveTo(...stroke[0]);
      for (const point of stroke) pen.lineTo(...point);
      pen.stroke();
    }
    if (pointer) {
      Object.assign(pen, { lineWidth: 1, strokeStyle: "white" });
      pen.beginPath();
      pen.arc(...pointer, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  async function load() {
    const thisLoad = ++latestLoad;
    const itsSubject = model.get("subject");
    const bytes = model.get("picture");
    const loaded = bytes.byteLength ? await createImageBitmap(new Blob([bytes])) : null;
    if (thisLoad !== latestLoad) return;
    if (itsSubject !== subject) stroke = [];
    picture = loaded;
    subject = itsSubject;
    canvas.width = picture ? picture.width : 0;
    canvas.height = picture ? picture.height : 0;
    canvas.dataset.subject = subject;
    paint();
  }

  function pointOf(event) {
    const box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    stroke = [pointOf(event)];
    paint();
  });
  canvas.addEventListener("pointermove", (event) => {
    pointer = pointOf(event);
    if (stroke.length) stroke.push(pointer);
    paint();
  });
  canvas.addEventListener("pointerleave", () => {
    pointer = null;
    paint();
  });
  canvas.addEventListener("lostpointercapture", () => {
    if (stroke.length) model.send({ subject, points: stroke });
    stroke = [];
  });

  model.on("change:picture", load);
  model.on("change:subject", load);
  load();
}

export default { render };
