// The stars and the planet: those of an orbit, or else the backdrop.

import { toView } from "sim3d/cameras";
import constants from "sim3d/constants";
import { program, spots, texture } from "sim3d/gl";
import { starSpots } from "sim3d/glows";
import { AXES, IDENTITY, rotate, scale, sub, unrotate } from "sim3d/math";
import * as shaders from "sim3d/shaders";

const { backdrop, grounds, hazes, tiles } = constants.sky;

export const skyOf = (snapshot) => snapshot.sky ?? backdrop;

// Returns the function that draws them, before anything else. `glow` is the program for spots.
export function skyPainter(gl, glow, loaded) {
  const [planet, stars, pictures] = [program(gl, shaders.planet), spots(gl), new Map()];
  stars.set(starSpots());
  return (snapshot, camera, lens) => {
    const [sky, inOrbit] = [skyOf(snapshot), Boolean(snapshot.sky)];
    const turned = AXES.map((axis) => toView(camera, rotate(inOrbit ? sky.stars : IDENTITY, axis)));
    gl.disable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    glow({ lens, toView: turned, leastAngle: 0.8 / camera.focal });
    stars.draw(Math.round(6 * camera.focal)); // the brightest, so that a small view is not crowded

    const inPlanet = (vector) => unrotate(sky.orientation, vector);
    const center = inOrbit ? sub(sky.center, camera.position) : sky.center;
    const name = Object.hasOwn(grounds, sky.planet) ? sky.planet : backdrop.planet;
    if (!pictures.has(name)) pictures.set(name, texture(gl, grounds[name], loaded, gl.MIRRORED_REPEAT));
    gl.bindTexture(gl.TEXTURE_2D, pictures.get(name));
    gl.bindVertexArray(null);
    planet({
      lens,
      toPlanet: camera.axes.map(inPlanet),
      center: scale(inPlanet(center), 1 / sky.radius),
      sun: inPlanet(sky.sun),
      haze: scale(hazes[name], 1 / 255),
      tile: inOrbit ? tiles.orbit : tiles.backdrop,
    });
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.disable(gl.BLEND);
    gl.enable(gl.DEPTH_TEST);
  };
}
