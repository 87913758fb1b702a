/* libxsmm's matrix copy and transposes. */
#include <libxsmm.h>

#include "bench/peers/pictures.hh"

static Call plan(const Picture &picture)
{
    constexpr int LARGEST_CELL = 127; /* its transposes of larger ones are wrong */
    const Plane dst = picture.dsts[0], src = picture.srcs[0];
    const int rows = picture.height, row_bytes = picture.width * picture.cell;
    const int cell = picture.kind == Picture::COPY
                         ? std::gcd(std::gcd(dst.pitch, src.pitch), std::gcd(row_bytes, 8))
                         : picture.cell;
    const int columns = row_bytes / cell, to_pitch = dst.pitch / cell, pitch = src.pitch / cell;
    const auto size = unsigned(cell);

    if (cell > LARGEST_CELL || dst.pitch % cell || src.pitch % cell || to_pitch <= 0 ||
        pitch < columns)
        return {};
    if (picture.kind == Picture::TRANSPOSE && to_pitch >= rows)
        return [=](int64_t to, int64_t from) {
            libxsmm_otrans(dst.data + to, src.data + from, size, columns, rows, pitch, to_pitch);
        };
    if (picture.kind == Picture::COPY && to_pitch >= columns)
        return [=](int64_t to, int64_t from) {
            libxsmm_matcopy(dst.data + to, src.data + from, size, columns, rows, pitch, to_pitch);
        };
    return {};
}

void peer_enter(const job *job)
{
    libxsmm_init();
    enter_pictures(*job, plan);
}
