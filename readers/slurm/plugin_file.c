/* Reads a plugin's version from its ELF symbols. */
#include "readers/slurm/plugin_file.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define SYMBOL "plugin_version"

struct image {
    int fd;
    ElfW(Ehdr) header;
};

static bool read_at(const struct image *image, uint64_t offset, void *into, size_t size)
{
    return pread(image->fd, into, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(const struct image *image, size_t index, ElfW(Shdr) * section)
{
    return index < image->header.e_shnum &&
           read_at(image, image->header.e_shoff + index * sizeof *section, section,
                   sizeof *section);
}

static bool find_version(const struct image *image, const ElfW(Shdr) * symbols, uint32_t *version)
{
    ElfW(Shdr) names, home;
    ElfW(Sym) symbol;
    char name[sizeof SYMBOL];

    if (!read_section(image, symbols->sh_link, &names))
        return false;
    for (uint64_t at = 0;
         at < symbols->sh_size && read_at(image, symbols->sh_offset + at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        if (read_at(image, names.sh_offset + symbol.st_name, name, sizeof name) &&
            memcmp(name, SYMBOL, sizeof name) == 0)
            return symbol.st_shndx != SHN_UNDEF && read_section(image, symbol.st_shndx, &home) &&
                   read_at(image, home.sh_offset + symbol.st_value - home.sh_addr, version,
                           sizeof *version);
    }
    return false;
}

static bool binds_now(const struct image *image, const ElfW(Shdr) * dynamic)
{
    ElfW(Dyn) entry;

    for (uint64_t at = 0;
         at < dynamic->sh_size && read_at(image, dynamic->sh_offset + at, &entry, sizeof entry);
         at += sizeof entry) {
        if (entry.d_tag == DT_BIND_NOW ||
            (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_BIND_NOW))
            return true;
    }
    return false;
}

int plugin_file_read(const char *path, struct plugin_file *plugin, struct error *err)
{
    struct image image = {.fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    ElfW(Shdr) section;
    bool found = false;

    *plugin = (struct plugin_file){0};
    if (image.fd < 0)
        return error_errno(err, "cannot read %s", path);
    if (read_at(&image, 0, &image.header, sizeof image.header) &&
        memcmp(image.header.e_ident, ELFMAG, SELFMAG) == 0 &&
        image.header.e_shentsize == sizeof section) {
        for (size_t i = 0; read_section(&image, i, &section); i++) {
            if (section.sh_type == SHT_DYNSYM)
                found = find_version(&image, &section, &plugin->version);
            if (section.sh_type == SHT_DYNAMIC)
                plugin->binds_now = binds_now(&image, &section);
        }
    }
    close(image.fd);
    return found ? 0
                 : error_set(err, "%s is damaged, or not a Slurm plugin for this machine", path);
}
