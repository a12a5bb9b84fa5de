#include "import/model/draco_bridge.h"

#include <cstdio>
#include <draco/compression/decode.h>
#include <exception>
#include <memory>

struct mt_draco_mesh {
    std::unique_ptr<draco::Mesh> mesh;
};

mt_draco_mesh *mt_decode_draco(const uint8_t *data, size_t size, char *error, size_t error_size) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (result.ok())
            return new mt_draco_mesh{std::move(result).value()};
        std::snprintf(error, error_size, "%s", result.status().error_msg());
    } catch (const std::exception &thrown) {
        std::snprintf(error, error_size, "%s", thrown.what());
    }
    return nullptr;
}

void mt_free_draco(mt_draco_mesh *mesh) {
    delete mesh;
}

size_t mt_draco_vertex_count(const mt_draco_mesh *mesh) {
    return mesh->mesh->num_points();
}

size_t mt_draco_triangle_count(const mt_draco_mesh *mesh) {
    return mesh->mesh->num_faces();
}

void mt_draco_indices(const mt_draco_mesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->mesh->num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh->mesh->face(face))
            *indices++ = corner.value();
}

bool mt_draco_attribute(mt_draco_mesh *mesh, uint32_t id, int components, float one,
                        float *values) {
    const int index = mesh->mesh->GetAttributeIdByUniqueId(id);
    if (index < 0)
        return false;
    draco::PointAttribute *attribute = mesh->mesh->attribute(index);
    const size_t count = mesh->mesh->num_points();
    if (attribute->num_components() != components ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < count))
        return false;
    /* glTF's accessor, not Draco's own flag, says whether integers are normalised. */
    attribute->set_normalized(false);
    const float divisor = draco::IsDataTypeIntegral(attribute->data_type()) ? one : 1;
    for (draco::PointIndex point(0); point < mesh->mesh->num_points(); ++point) {
        const draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size() ||
            !attribute->ConvertValue(value, static_cast<int8_t>(components), values))
            return false;
        for (int c = 0; c < components; c++)
            *values++ /= divisor;
    }
    return true;
}
