// WebGL's objects: programs, and the buffers of meshes and of glowing spots.

import { decoded } from "sim3d/link";

const HEADING = "#version 300 es\nprecision highp float;\n";

// Returns a function that makes the program current, and sets the uniforms that it is given.
export function program(gl, sources) {
  const made = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, sources.vertex],
    [gl.FRAGMENT_SHADER, sources.fragment],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, HEADING + source);
    gl.compileShader(shader);
    gl.attachShader(made, shader);
  }
  gl.linkProgram(made);
  if (!gl.getProgramParameter(made, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(made));
  const setters = {};
  for (let i = 0; i < gl.getProgramParameter(made, gl.ACTIVE_UNIFORMS); i++) {
    const { name, type } = gl.getActiveUniform(made, i);
    const place = gl.getUniformLocation(made, name);
    setters[name] =
      {
        [gl.FLOAT]: (value) => gl.uniform1f(place, value),
        [gl.FLOAT_VEC3]: (value) => gl.uniform3fv(place, value),
        [gl.FLOAT_MAT3]: (columns) => gl.uniformMatrix3fv(place, false, columns.flat()),
      }[type] ?? ((unit) => gl.uniform1i(place, unit));
  }
  return (uniforms) => {
    gl.useProgram(made);
    for (const [name, value] of Object.entries(uniforms)) setters[name]?.(value);
  };
}

// `surface` is as in sim3d/view/assets.py. `loaded` is called when its texture is ready.
export function mesh(gl, surface, loaded) {
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  const upload = (target, data) => {
    gl.bindBuffer(target, gl.createBuffer());
    gl.bufferData(target, data, gl.STATIC_DRAW);
  };
  const attributes = [
    [surface.vertices, 3, gl.FLOAT, false],
    [surface.normals, 3, gl.BYTE, true],
    [surface.colors, 3, gl.UNSIGNED_BYTE, true],
    [surface.uvs, 2, gl.FLOAT, false],
    [surface.moving, 1, gl.UNSIGNED_BYTE, false],
  ];
  attributes.forEach(([data, size, type, normalized], place) => {
    if (!data) return;
    upload(gl.ARRAY_BUFFER, decoded(data));
    gl.enableVertexAttribArray(place);
    gl.vertexAttribPointer(place, size, type, normalized, 0, 0);
  });
  const faces = decoded(surface.faces);
  upload(gl.ELEMENT_ARRAY_BUFFER, faces);
  const picture = texture(gl, surface.texture, loaded);
  return {
    port: surface.port,
    textured: surface.texture ? 1 : 0,
    draw() {
      gl.bindVertexArray(array);
      gl.bindTexture(gl.TEXTURE_2D, picture);
      gl.drawElements(gl.TRIANGLES, faces.byteLength / 4, gl.UNSIGNED_INT, 0);
    },
  };
}

// Spots are rows of x, y, z, radius, red, green and blue.
export function spots(gl) {
  const [array, buffer] = [gl.createVertexArray(), gl.createBuffer()];
  let count = 0;
  gl.bindVertexArray(array);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  [
    [4, 0],
    [3, 16],
  ].forEach(([size, offset], place) => {
    gl.enableVertexAttribArray(place);
    gl.vertexAttribPointer(place, size, gl.FLOAT, false, 28, offset);
    gl.vertexAttribDivisor(place, 1);
  });
  return {
    set(rows) {
      count = rows.length;
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(rows.flat()), gl.DYNAMIC_DRAW);
    },
    draw(most = Infinity) {
      gl.bindVertexArray(array);
      if (count) gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, Math.min(count, most));
    },
  };
}

export function depthMap(gl, side) {
  const [depths, frame] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, depths);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, side, side);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  gl.bindFramebuffer(gl.FRAMEBUFFER, frame);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  return { depths, frame, side };
}

export function texture(gl, address, loaded, wrapping = gl.REPEAT) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, 1, 1, 0, gl.RGB, gl.UNSIGNED_BYTE, null);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, wrapping);
  if (!address) return made;
  const image = new Image();
  image.onload = () => {
    gl.bindTexture(gl.TEXTURE_2D, made);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, gl.RGB, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    loaded();
  };
  image.src = address;
  return made;
}
