// The scene's WebGL programs. Every position is measured from the camera, in JavaScript's double precision,
// so single precision here is enough at any distance from the world's origin.

const LENS = `
  uniform vec3 lens; // the scale of x and y, and the distance of the near plane
  vec4 projected(vec3 seen) { return vec4(seen.xy * lens.xy, seen.z - 2.0 * lens.z, seen.z); }`;

// A logarithmic depth tells a hull's panels apart both at arm's length and kilometers off.
const DEPTH = `
  uniform vec3 lens;
  float depthOf(float range) { return log2(max(range / lens.z, 1.0)) / 48.0; }`;

const BODY = `
  layout(location = 0) in vec3 vertex;
  layout(location = 4) in float moving;
  uniform mat3 mechanismTurn, toSun;
  uniform vec3 mechanismOffset, sunOrigin;
  vec3 posed() { return mix(vertex, mechanismTurn * vertex + mechanismOffset, moving); }`;

export const hull = {
  vertex: `${LENS} ${BODY}
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec3 color;
    layout(location = 3) in vec2 uv;
    uniform mat3 toView;
    uniform vec3 origin;
    uniform float texel;
    out vec3 seen, facing, tint, inMap;
    out vec2 place;
    void main() {
      seen = toView * posed() + origin;
      facing = toView * normal;
      tint = color;
      place = vec2(uv.x, 1.0 - uv.y);
      // Looking a little way out from the surface keeps it from shading itself.
      vec3 outward = toSun * normal;
      outward *= -sign(outward.z) * 2.5 * texel / max(length(outward), 1e-12);
      inMap = 0.5 * (toSun * posed() + sunOrigin + outward) + 0.5;
      gl_Position = projected(seen);
    }`,
  fragment: `${DEPTH}
    uniform vec3 light; // ambient, from the camera, from the sun
    uniform vec3 sun;
    uniform float texel, textured;
    uniform sampler2D picture;
    uniform highp sampler2DShadow shadows;
    in vec3 seen, facing, tint, inMap;
    in vec2 place;
    out vec4 result;
    float sunlit() {
      if (texel == 0.0) return 1.0;
      vec3 at = inMap - vec3(0.0, 0.0, texel), across = vec3(0.5, 0.5, 0.0) * texel;
      vec3 other = across * vec3(1.0, -1.0, 0.0);
      return 0.25 * (texture(shadows, at + across) + texture(shadows, at - across)
        + texture(shadows, at + other) + texture(shadows, at - other));
    }
    void main() {
      vec3 normal = facing / max(length(facing), 1e-6) * (gl_FrontFacing ? 1.0 : -1.0);
      vec3 paint = textured > 0.0 ? texture(picture, place).rgb : tint;
      float direct = max(dot(normal, sun), 0.0) * light.z * sunlit();
      float glint = pow(max(dot(normal, normalize(sun - normalize(seen))), 0.0), 60.0);
      result = vec4(paint * (light.x + light.y * max(-normal.z, 0.0) + direct) + 0.2 * glint * direct, 1.0);
      gl_FragDepth = depthOf(seen.z);
    }`,
};

// A caster may be any distance toward the sun, so its depth is clamped and not clipped.
export const caster = {
  vertex: `${BODY}
    out float depth;
    void main() {
      vec3 at = toSun * posed() + sunOrigin;
      depth = 0.5 * at.z + 0.5;
      gl_Position = vec4(at.xy, 0.0, 1.0);
    }`,
  fragment: `
    in float depth;
    void main() { gl_FragDepth = clamp(depth, 0.0, 1.0); }`,
};

// One triangle covers the view, and each pixel's ray meets a sphere, as in sim3d/render/sky.py.
export const planet = {
  vertex: `
    uniform vec3 lens;
    uniform mat3 toPlanet;
    out vec3 way;
    void main() {
      vec2 corner = 4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
      way = toPlanet * vec3(corner / lens.xy, 1.0);
      gl_Position = vec4(corner, 0.0, 1.0);
    }`,
  fragment: `
    uniform vec3 center, sun, haze;
    uniform float tile;
    uniform sampler2D ground;
    in vec3 way;
    out vec4 result;
    void main() {
      vec3 ray = normalize(way);
      float along = dot(ray, center), miss = length(cross(ray, center));
      float facing = sqrt(max(1.0 - miss * miss, 0.0));
      vec3 normal = ray * (along - facing) - center;
      vec3 color = texture(ground, 0.5 + 0.5 * normal.xy / (tile * (1.0 + abs(normal.z)))).rgb;
      color = mix(color, haze, 0.08 + 0.8 * pow(1.0001 - facing, 2.6));
      color = mix(color, haze, clamp((miss - 0.997) / 0.004, 0.0, 1.0));
      float air = along > 0.0 ? exp(-max(miss - 1.0, 0.0) / 0.0055) : 0.0;
      result = air * vec4(0.8 * color * pow(clamp(1.15 * dot(normal, sun) + 0.12, 0.004, 1.0), 0.6), 1.0);
    }`,
};

// Soft round spots of light, for stars, plumes and trails.
export const glow = {
  vertex: `${LENS}
    layout(location = 0) in vec4 spot; // its center, and its radius
    layout(location = 1) in vec3 color;
    uniform mat3 toView;
    uniform float leastAngle;
    out vec2 corner;
    out vec3 tint;
    out float range;
    void main() {
      vec3 seen = toView * spot.xyz;
      corner = 4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 2.0;
      tint = color;
      range = seen.z - spot.w;
      gl_Position = projected(seen + vec3(corner * max(spot.w, leastAngle * seen.z), 0.0));
    }`,
  fragment: `${DEPTH}
    in vec2 corner;
    in vec3 tint;
    in float range;
    out vec4 result;
    void main() {
      result = vec4(1.0 - exp(-tint * max(exp(-dot(corner, corner)) - 0.02, 0.0)), 0.0);
      gl_FragDepth = depthOf(range);
    }`,
};
