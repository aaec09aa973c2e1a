"""The parts of glTF 2.0's JSON that give a model its shape and color. msgspec checks a file against them."""

from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, field

from sim3d.model.mesh_files.contents import MAX_BYTES, MeshError

T = TypeVar("T")
Index = Annotated[int, Meta(ge=0, le=MAX_BYTES)]
Count = Annotated[int, Meta(ge=0, le=2**40)]
Pair = tuple[float, float]
Triple = tuple[float, float, float]
Quadruple = tuple[float, float, float, float]


def item(items: list[T], index: int, kind: str) -> T:
    if index >= len(items):
        raise MeshError(f"it is damaged: it names {kind} {index}, and has only {len(items)}")
    return items[index]


class Object(Struct, rename="camel"):
    """Keys that are not listed are skipped."""


class Buffer(Object):
    uri: str | None = None


class Meshopt(Object):
    buffer: Index
    byte_length: Index
    byte_stride: Index
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Object):
    ext_meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    khr_meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")


class BufferView(Object):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: ViewExtensions = field(default_factory=ViewExtensions)


class SparseIndices(Object):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class SparseValues(Object):
    buffer_view: Index
    byte_offset: Index = 0


class Sparse(Object):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Object):
    component_type: int
    count: Count
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Object):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Object):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(Object):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: list[dict[str, Index]] = []
    extensions: PrimitiveExtensions = field(default_factory=PrimitiveExtensions)


class Mesh(Object):
    primitives: list[Primitive]
    weights: list[float] = []


class Instancing(Object):
    attributes: dict[str, Index] = {}


class Visibility(Object):
    visible: bool = True


class NodeExtensions(Object):
    visibility: Visibility = field(default_factory=Visibility, name="KHR_node_visibility")
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")


class Node(Object):
    children: list[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    weights: list[float] = []
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0, 0, 0)
    rotation: Quadruple = (0, 0, 0, 1)
    scale: Triple = (1, 1, 1)
    extensions: NodeExtensions = field(default_factory=NodeExtensions)


class Skin(Object):
    joints: Annotated[list[Index], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class Scene(Object):
    nodes: list[Index] = []


class TextureTransform(Object):
    offset: Pair = (0, 0)
    rotation: float = 0
    scale: Pair = (1, 1)
    tex_coord: Index | None = None


class TextureUseExtensions(Object):
    transform: TextureTransform = field(default_factory=TextureTransform, name="KHR_texture_transform")


class TextureUse(Object):
    index: Index
    tex_coord: Index = 0
    extensions: TextureUseExtensions = field(default_factory=TextureUseExtensions)


class Shading(Object):
    """Metallic and roughness, or the older specular and glossiness, which calls the base color diffuse."""

    base_color_factor: Quadruple | None = None
    base_color_texture: TextureUse | None = None
    diffuse_factor: Quadruple | None = None
    diffuse_texture: TextureUse | None = None


class MaterialExtensions(Object):
    specular_glossiness: Shading | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")


class Material(Object):
    pbr_metallic_roughness: Shading | None = None
    extensions: MaterialExtensions = field(default_factory=MaterialExtensions)


class WebP(Object):
    source: Index | None = None


class TextureExtensions(Object):
    webp: WebP = field(default_factory=WebP, name="EXT_texture_webp")


class Texture(Object):
    source: Index | None = None
    extensions: TextureExtensions = field(default_factory=TextureExtensions)


class Image(Object):
    uri: str | None = None
    buffer_view: Index | None = None


class Preamble(Object):
    """What must be understood before the rest is."""

    asset: dict[str, Any] = {}
    extensions_required: list[str] = []


class Document(Preamble):
    scene: Index = 0
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
    materials: list[Material] = []
    textures: list[Texture] = []
    images: list[Image] = []
