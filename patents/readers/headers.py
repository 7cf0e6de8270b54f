"""What Google Patents, Lens, incoPat and PatSnap call their columns, as `header_key` has it."""

# Of several columns with one role, the first here that has a value counts. All codes count.
_NAMES = {
    "number": """publicationnumber publicationno displaykey 公开公告号 公开号 公布号 公告号
        patentnumber patentno pn number id 专利号""",
    "application": "applicationnumber applicationno application 申请号",
    "date": """publicationdate datepublished 公开公告日 公开公告日期 公开日 公布日 公告日
        date 日期""",
    "codes": """ipc ipcs ipcr ipccode ipccodes ipcclassification ipcclassifications
        ipcrclassifications mainipc ipcmain mainipcclassification ipc分类号 ipc分类 ipc主分类号
        ipc主分类 主分类号 分类号 cpc cpccodes cpcclassification cpcclassifications cpc分类号""",
    "assignees": """标原始申请专利权人 标准化申请人 standardizedoriginalassignee stdoriginalassignee
        standardizedapplicant applicants applicant originalassignee originalassigneeapplicant
        assignee assignees 申请人 原始申请专利权人 申请专利权人 标当前申请专利权人
        standardizedcurrentassignee stdcurrentassignee currentassignee owners 当前申请专利权人
        当前权利人 专利权人""",
    "family": """familyid simplefamilyid 简单同族id 简单同族编号 同族id family simplefamilymembers
        simplefamily 简单同族 同族""",
    "title": """title inventiontitle 标题 标题原文 发明名称 专利名称 名称 标题中文 titlechinese
        titleenglish 标题英文""",
    "abstract": "abstract 摘要 摘要原文 摘要中文 abstractchinese abstractenglish 摘要英文",
    "claims": """claims claim 权利要求 权利要求书 independentclaims 独立权利要求 firstclaim
        首项权利要求 首权 主权项""",
    "description": "description 说明书 fulltext text 全文 正文",
    "link": "resultlink",  # Only Google's search results have it.
}
ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
# Tables of other documents have these too.
COMMON_ROLES = {"number", "title", "abstract", "description"}
COMMON_NUMBERS = {"id", "number", "pn"}
