// Draws a snapshot: the sky, sunlit hulls with their shadows, and what glows.

import { toView } from "sim3d/cameras";
import constants from "sim3d/constants";
import { toWorld } from "sim3d/flight";
import { depthMap, mesh, program, spots } from "sim3d/gl";
import { plumeSpots, trailSpots } from "sim3d/glows";
import {
  AXES,
  IDENTITY,
  ZERO,
  cross,
  distance,
  levelTurn,
  norm,
  rotate,
  scale,
  sub,
  unrotate,
} from "sim3d/math";
import * as shaders from "sim3d/shaders";
import { skyOf, skyPainter } from "sim3d/sky";

const { light, mostShaded } = constants;
const MOST_TRAILS = 8;

// Returns the function that draws, or null if this browser cannot.
export function sceneOn(canvas, redraw) {
  const gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) return null;
  let scene = new Scene(gl, redraw);
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    scene = new Scene(gl, redraw);
    redraw();
  });
  return (snapshot, camera) => gl.isContextLost() || scene.draw(snapshot, camera);
}

// The ships that are drawn in full, nearest first, and the rest.
export function nearAndFar(snapshot, camera) {
  const range = (figure) => distance(figure.position, camera.position) - figure.look.radius;
  const figures = snapshot.figures.toSorted((a, b) => range(a) - range(b));
  return [figures.slice(0, constants.marks.MAX_HULLS), figures.slice(constants.marks.MAX_HULLS)];
}

class Scene {
  constructor(gl, redraw) {
    Object.assign(this, { gl, redraw, meshes: new WeakMap(), maps: [], last: {} });
    [this.hull, this.caster, this.glow] = [shaders.hull, shaders.caster, shaders.glow].map((s) =>
      program(gl, s),
    );
    this.glows = spots(gl);
    this.drawSky = skyPainter(gl, this.glow, () => this.refresh());
    this.noShadows = depthMap(gl, 1);
  }

  refresh() {
    this.last = {};
    this.redraw();
  }

  draw(snapshot, camera) {
    const { gl } = this;
    const shot = JSON.stringify(camera);
    if (snapshot === this.last.snapshot && shot === this.last.shot) return;
    this.last = { snapshot, shot };
    const fineness = Math.min(devicePixelRatio, 2);
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.max(1, Math.round(side * fineness)),
    );
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });

    const { sun, eclipse } = skyOf(snapshot);
    this.sun = sun;
    const [near] = nearAndFar(snapshot, camera);
    const shown = near.filter((figure) => figure.name !== camera.inside && isInView(figure, camera));
    gl.enable(gl.DEPTH_TEST);
    const side = height > 600 ? 2048 : 1024;
    const maps = shown
      .slice(0, eclipse ? 0 : mostShaded)
      .map((figure, slot) => this.shadowsOn(figure, near, slot, side));

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const lens = [(2 * camera.focal) / camera.width, (2 * camera.focal) / camera.height, camera.near];
    const worldToView = AXES.map((axis) => toView(camera, axis));
    this.drawSky(snapshot, camera, lens);
    this.hull({
      light: [light.ambient, light.fill, eclipse ? 0 : light.sun],
      sun: toView(camera, sun),
      lens,
      shadows: 1,
    });
    shown.forEach((figure, slot) => this.drawHull(figure, camera, maps[slot]));

    const plumes = shown.flatMap((figure) => plumeSpots(figure, camera.position));
    const trailing = near.slice(0, MOST_TRAILS).filter((figure) => figure.name !== camera.inside);
    this.glows.set([...plumes, ...trailing.flatMap((figure) => trailSpots(figure, snapshot.time, camera))]);
    this.glow({ lens, toView: worldToView, leastAngle: 0.8 / camera.focal });
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_COLOR);
    this.glows.draw();
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  drawHull(figure, camera, map) {
    this.useShadows(map ?? this.noShadows);
    this.hull({
      toView: AXES.map((axis) => toView(camera, rotate(figure.orientation, axis))),
      origin: toView(camera, sub(toWorld(figure, ZERO), camera.position)),
      texel: map ? 1 / map.side : 0,
      ...inSunMap(figure, figure, this.sun),
    });
    this.drawMeshes(figure, this.hull);
  }

  drawMeshes(figure, use) {
    const { look } = figure;
    if (!this.meshes.has(look)) {
      this.meshes.set(
        look,
        look.surfaces.map((surface) => mesh(this.gl, surface, () => this.refresh())),
      );
    }
    for (const part of this.meshes.get(look)) {
      const [offset, turn] = Object.hasOwn(figure.mechanisms, part.port)
        ? figure.mechanisms[part.port]
        : [ZERO, IDENTITY];
      use({
        mechanismOffset: offset,
        mechanismTurn: AXES.map((axis) => rotate(turn, axis)),
        textured: part.textured,
      });
      part.draw();
    }
  }

  // A depth map from the sun, fitted to one ship. It is drawn again only when its picture would change.
  shadowsOn(figure, others, slot, side) {
    const { gl } = this;
    const casters = others.filter((other) => {
      const apart = sub(toWorld(other, ZERO), toWorld(figure, ZERO));
      return norm(cross(apart, this.sun)) < figure.look.radius + other.look.radius;
    });
    const places = casters.map((other) => inSunMap(other, figure, this.sun));
    const rounded = (_, value) => (typeof value === "number" ? value.toPrecision(4) : value);
    const picture = JSON.stringify([places, casters.map((other) => other.mechanisms)], rounded);
    if (this.maps[slot]?.side !== side) this.maps[slot] = depthMap(gl, side);
    const map = this.maps[slot];
    if (map.picture === picture && casters.every((other, i) => other.look === map.looks[i])) return map;
    Object.assign(map, { picture, looks: casters.map((other) => other.look) });
    gl.bindFramebuffer(gl.FRAMEBUFFER, map.frame);
    gl.viewport(0, 0, side, side);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    casters.forEach((other, i) => {
      this.caster(places[i]);
      this.drawMeshes(other, this.caster);
    });
    return map;
  }

  useShadows(map) {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, map.depths);
    gl.activeTexture(gl.TEXTURE0);
  }
}

// How a ship's body frame lies in the cube, from -1 to 1, that holds `receiver` as the sun sees it.
function inSunMap(figure, receiver, sun) {
  const turn = levelTurn(scale(sun, -1));
  const inMap = (vector) => {
    const [depth, x, y] = scale(unrotate(turn, vector), 1 / (1.1 * receiver.look.radius));
    return [x, y, depth];
  };
  return {
    toSun: AXES.map((axis) => inMap(rotate(figure.orientation, axis))),
    sunOrigin: inMap(sub(toWorld(figure, ZERO), toWorld(receiver, ZERO))),
  };
}

function isInView(figure, camera) {
  const [x, y, depth] = toView(camera, sub(toWorld(figure, ZERO), camera.position));
  const reach = 2.5 * figure.look.radius; // with its longest plume
  const slope = Math.hypot(camera.width, camera.height) / 2 / camera.focal;
  const outside = (Math.hypot(x, y) - slope * depth) / Math.hypot(1, slope);
  return outside < reach && figure.look.radius * camera.focal > 0.5 * depth;
}
